#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/value.h"
#include "engine/chunk.h"

namespace lochan::functions {

/// MurmurHash3 in its standard x86 32-bit form, as Iceberg's buckets use it.
uint32_t murmur3_32(std::string_view bytes, uint32_t seed = 0);

/// The fewest big-endian bytes that hold the number in two's complement, as Java's BigInteger gives them.
std::string twos_complement_bytes(Int128 value);

/// Spark's `hash` and `xxhash64` of one row of a vector. A NULL leaves the seed as it is.
inline constexpr uint64_t kSparkHashSeed = 42;
uint32_t spark_murmur3(const engine::Vector& vector, size_t row, uint32_t seed);
uint64_t spark_xxhash64(const engine::Vector& vector, size_t row, uint64_t seed);

}  // namespace lochan::functions
