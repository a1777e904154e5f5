#include "functions/order_key.h"

#include <bit>
#include <cmath>

#include "plan/build.h"

namespace lochan::functions {
namespace {

// In this order, so that a prefix sorts before what extends it, and NULL before a value.
constexpr char kEnd = 0;
constexpr char kNull = 1;
constexpr char kPresent = 2;

void append_signed(std::string& key, int64_t value) {
    const uint64_t biased = static_cast<uint64_t>(value) ^ (uint64_t{1} << 63);
    for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(biased >> shift);
}

void append_floating(std::string& key, double value) {
    constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
    const int64_t magnitude = std::bit_cast<int64_t>(value) & kLargest;
    append_signed(key, std::isnan(value) ? kLargest : value < 0 ? -magnitude : magnitude);
}

void append_key(std::string& key, const engine::Vector& vector, size_t row) {
    key += vector.is_null(row) ? kNull : kPresent;
    if (vector.is_null(row)) return;
    switch (vector.type().kind()) {
        case TypeKind::Boolean: key += static_cast<char>(vector.data<bool>()[row]); break;
        case TypeKind::Float: append_floating(key, vector.data<float>()[row]); break;
        case TypeKind::Double: append_floating(key, vector.data<double>()[row]); break;
        case TypeKind::Decimal:
            append_signed(key, static_cast<int64_t>(vector.decimal(row) >> 64));
            append_signed(key, static_cast<int64_t>(vector.decimal(row)) ^ std::numeric_limits<int64_t>::min());
            break;
        case TypeKind::String:
        case TypeKind::Binary:
            for (const char byte : vector.string(row)) {
                key += byte;
                if (byte == kEnd) key += kPresent;
            }
            key.append(2, kEnd);
            break;
        case TypeKind::Array: {
            const engine::ListSlot slot = vector.data<engine::ListSlot>()[row];
            const engine::Vector elements = vector.child(0);
            for (size_t i = 0; i < slot.length; ++i) append_key(key, elements, slot.offset + i);
            key += kEnd;
            break;
        }
        case TypeKind::Struct:
            for (size_t i = 0; i < vector.type().children().size(); ++i) append_key(key, vector.child(i), row);
            break;
        default: append_signed(key, vector.integer(row));
    }
}

void compute_keys(std::span<const engine::Vector> in, engine::Vector& out, size_t rows) {
    std::string key;
    for (size_t row = 0; row < rows; ++row) {
        key.clear();
        append_key(key, in[0], row);
        in[0].is_null(row) ? out.set_null(row) : out.set_string(row, key);
    }
}

}  // namespace

resolved::ExprPtr binary_order_key(const resolved::ExprPtr& value) {
    return resolved::kernel(compute_keys, {value}, TypeKind::Binary);
}

resolved::ExprPtr order_key(const resolved::ExprPtr& value) {
    return value->type.is_nested() ? binary_order_key(value) : value;
}

}  // namespace lochan::functions
