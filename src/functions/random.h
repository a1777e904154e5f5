#pragma once

#include <cstdint>
#include <optional>
#include <random>

/// Spark's random generators. A seed gives the numbers that Spark gives to the rows of its first partition.
namespace lochan::functions {

/// Behind `rand`, `randn` and `randstr`.
class XorShift {
public:
    explicit XorShift(int64_t seed);

    uint64_t next_bits(int count);
    /// From 0 up to 1.
    double next_uniform();
    double next_normal();

private:
    uint64_t state_;
    std::optional<double> spare_normal_;
};

/// java.util.Random.
class JavaRandom {
public:
    explicit JavaRandom(int64_t seed) : state_(seed ^ kMultiplier) {}

    uint64_t next_bits(int count) {
        state_ = (state_ * kMultiplier + 11) & ((uint64_t{1} << 48) - 1);
        return state_ >> (48 - count);
    }

    double next_uniform() {
        const uint64_t high = next_bits(26);
        return static_cast<double>((high << 27) + next_bits(27)) * 0x1p-53;
    }

private:
    static constexpr uint64_t kMultiplier = 0x5DEECE66D;
    uint64_t state_;
};

/// Behind `uuid` and `shuffle`.
class MersenneTwister {
public:
    explicit MersenneTwister(int64_t seed);

    uint64_t next_long();
    uint32_t next_below(uint32_t limit);

private:
    std::mt19937 engine_;
};

}  // namespace lochan::functions
