#include "functions/hash.h"

#include <bit>
#include <cmath>

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

namespace lochan::functions {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are hashed as they lie in memory");

constexpr int kMaxLongPrecision = 18;

uint32_t scramble(uint32_t word) { return std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593; }
uint32_t mix(uint32_t state, uint32_t word) { return std::rotl(state ^ scramble(word), 13) * 5 + 0xE6546B64; }

/// Mixes in the whole words, and leaves the other bytes in `bytes`.
uint32_t mix_words(uint32_t state, std::string_view& bytes) {
    for (uint32_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        state = mix(state, word);
    }
    return state;
}

uint32_t finish(uint32_t state, size_t size) {
    state ^= static_cast<uint32_t>(size);
    state = (state ^ state >> 16) * 0x85EBCA6B;
    state = (state ^ state >> 13) * 0xC2B2AE35;
    return state ^ state >> 16;
}

/// Spark's Murmur3 departs from the standard: each of the last bytes is mixed in as a word, with its sign.
uint32_t hash_bytes(std::string_view bytes, uint32_t seed) {
    const size_t size = bytes.size();
    uint32_t state = mix_words(seed, bytes);
    for (const char byte : bytes) state = mix(state, static_cast<int8_t>(byte));
    return finish(state, size);
}

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }

template <class Number, class Hash>
Hash hash_number(Number number, Hash seed) {
    if constexpr (std::is_floating_point_v<Number>) {
        number = std::isnan(number) ? std::numeric_limits<Number>::quiet_NaN() : number == 0 ? 0 : number;
    }
    return hash_bytes({reinterpret_cast<const char*>(&number), sizeof number}, seed);
}

template <class Hash>
Hash hash_row(const engine::Vector& vector, size_t row, Hash seed) {
    if (vector.is_null(row)) return seed;
    const Type& type = vector.type();
    switch (type.kind()) {
        case TypeKind::Boolean: return hash_number<int32_t>(vector.data<bool>()[row], seed);
        case TypeKind::Byte:
        case TypeKind::Short:
        case TypeKind::Int:
        case TypeKind::Date:
        case TypeKind::YearMonthInterval: return hash_number<int32_t>(vector.integer(row), seed);
        case TypeKind::Time: return hash_number(vector.integer(row) * 1000, seed);  // Spark holds nanoseconds
        case TypeKind::Float: return hash_number(vector.data<float>()[row], seed);
        case TypeKind::Double: return hash_number(vector.data<double>()[row], seed);
        case TypeKind::Decimal:
            if (type.precision() <= kMaxLongPrecision) return hash_number<int64_t>(vector.decimal(row), seed);
            return hash_bytes(twos_complement_bytes(vector.decimal(row)), seed);
        case TypeKind::String:
        case TypeKind::Binary: return hash_bytes(vector.string(row), seed);
        case TypeKind::CalendarInterval: {
            const CalendarInterval interval = vector.data<CalendarInterval>()[row];
            return hash_number(interval.months, hash_number(interval.days, hash_number(interval.micros, seed)));
        }
        case TypeKind::Array:
        case TypeKind::Map: {
            const engine::ListSlot slot = vector.data<engine::ListSlot>()[row];
            for (size_t i = slot.offset; i < slot.offset + slot.length; ++i) {
                for (size_t part = 0; part < type.children().size(); ++part)
                    seed = hash_row(vector.child(part), i, seed);
            }
            return seed;
        }
        case TypeKind::Struct:
            for (size_t i = 0; i < type.children().size(); ++i) seed = hash_row(vector.child(i), row, seed);
            return seed;
        default: return hash_number(vector.integer(row), seed);
    }
}

}  // namespace

uint32_t murmur3_32(std::string_view bytes, uint32_t seed) {
    const size_t size = bytes.size();
    const uint32_t state = mix_words(seed, bytes);
    uint32_t tail = 0;
    if (!bytes.empty()) std::memcpy(&tail, bytes.data(), bytes.size());
    return finish(state ^ scramble(tail), size);
}

std::string twos_complement_bytes(Int128 value) {
    std::string bytes(1, static_cast<char>(value));
    while (value != static_cast<int8_t>(value)) {
        value >>= 8;
        bytes.insert(bytes.begin(), static_cast<char>(value));
    }
    return bytes;
}

uint32_t spark_murmur3(const engine::Vector& vector, size_t row, uint32_t seed) { return hash_row(vector, row, seed); }
uint64_t spark_xxhash64(const engine::Vector& vector, size_t row, uint64_t seed) { return hash_row(vector, row, seed); }

}  // namespace lochan::functions
