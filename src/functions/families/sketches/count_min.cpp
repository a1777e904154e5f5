// Spark's own count-min sketch, in the bytes that its `CountMinSketch.readFrom` reads.

#include <cmath>

#include "functions/families/sketches/sketch.h"
#include "functions/hash.h"
#include "functions/random.h"

namespace lochan::functions {
namespace {

class CountMin {
public:
    CountMin(int32_t depth, int32_t width, int32_t seed) : width_(width) {
        JavaRandom random(seed);
        while (std::ssize(multipliers_) < depth) {
            if (const uint64_t bits = random.next_bits(31); bits != INT32_MAX) multipliers_.push_back(bits);
        }
    }

    std::string sketch(const engine::Vector& items, engine::ListSlot slot) const {
        std::vector<uint64_t> counts(multipliers_.size() * width_);
        for (size_t row = slot.offset; row < slot.offset + slot.length; ++row) {
            for (size_t level = 0; level < multipliers_.size(); ++level)
                ++counts[level * width_ + bucket(items, row, level)];
        }
        std::string bytes;
        const auto append = [&](uint64_t number, int size) {
            while (size-- > 0) bytes += static_cast<char>(number >> 8 * size);
        };
        append(kVersion, 4);
        append(slot.length, 8);
        append(multipliers_.size(), 4);
        append(width_, 4);
        for (const uint64_t multiplier : multipliers_) append(multiplier, 8);
        for (const uint64_t count : counts) append(count, 8);
        return bytes;
    }

private:
    static constexpr uint64_t kVersion = 1;

    size_t bucket(const engine::Vector& items, size_t row, size_t level) const {
        if (items.type().is_integral()) {
            const uint64_t product = multipliers_[level] * items.integer(row);
            return ((product + (static_cast<int64_t>(product) >> 32)) & INT32_MAX) % width_;
        }
        const uint32_t first = spark_murmur3(items, row, 0);
        return std::abs(static_cast<int32_t>(first + level * spark_murmur3(items, row, first)) % width_);
    }

    int32_t width_;
    std::vector<uint64_t> multipliers_;
};

ExprPtr count_min_sketch(Call& call) {
    require_type(call, 0,
                 {TypeKind::Int, TypeKind::Long, TypeKind::Short, TypeKind::Byte, TypeKind::String, TypeKind::Binary});
    require_type(call, 1, {TypeKind::Double});
    require_type(call, 2, {TypeKind::Double});
    require_type(call, 3, {TypeKind::Int, TypeKind::Long});
    const std::array given{call.constant(1), call.constant(2), call.constant(3)};
    if (std::ranges::any_of(given, &Value::is_null)) call.mismatch("UNEXPECTED_NULL", "only the column may be NULL");
    const double width = std::ceil(2 / given[0].as_double());
    const double depth = std::ceil(-std::log1p(-given[1].as_double()) / std::log(2));
    if (!(width >= 1 && depth >= 1 && width * depth * 8 < kMaxCollectionSize)) {
        call.mismatch("VALUE_OUT_OF_RANGE",
                      "eps must be above 0, confidence between 0 and 1, and the sketch under 2 GB");
    }
    const CountMin shape(static_cast<int32_t>(depth), static_cast<int32_t>(width),
                         static_cast<int32_t>(given[2].as_int()));
    const auto build = [shape](std::span<const engine::Vector> in, engine::Vector& out, size_t rows) {
        for (size_t row = 0; row < rows; ++row) {
            const auto slot = in[0].is_null(row) ? engine::ListSlot{} : in[0].data<engine::ListSlot>()[row];
            out.set_string(row, shape.sketch(in[0].child(0), slot));
        }
    };
    return never_null(resolved::kernel(build, {collect(call, call[0])}, TypeKind::Binary));
}

}  // namespace

Family count_min_family() {
    return {"sketch",
            {{"count_min_sketch", "column, epsilon, confidence, seed", "A sketch of how often each value occurs.",
              "count_min_sketch(7, 0.5D, 0.5D, 1)", count_min_sketch, Kind::Aggregate}}};
}

}  // namespace lochan::functions
