#include "functions/random.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <utility>

#include "functions/hash.h"

namespace lochan::functions {
namespace {

/// The twister's reference way to start from a key, here the two halves of a seed, as a standard seed sequence.
struct TwisterKey {
    using result_type = uint32_t;
    uint32_t words[2];

    template <class Iterator>
    void generate(Iterator begin, Iterator /*end*/) const {
        constexpr uint32_t kSize = std::mt19937::state_size;
        uint32_t state[kSize] = {19'650'218};
        const auto spread = [&](uint32_t i) { return state[i - 1] ^ state[i - 1] >> 30; };
        for (uint32_t i = 1; i < kSize; ++i) state[i] = 1'812'433'253 * spread(i) + i;

        uint32_t i = 1;
        const auto mix = [&](uint32_t factor, uint32_t addend) {
            state[i] = (state[i] ^ spread(i) * factor) + addend;
            if (++i < kSize) return;
            state[0] = state[kSize - 1];
            i = 1;
        };
        for (uint32_t step = 0; step < kSize; ++step) mix(1'664'525, words[step % 2] + step % 2);
        for (uint32_t step = 1; step < kSize; ++step) mix(1'566'083'941, -i);
        state[0] = 0x8000'0000;
        std::ranges::copy(state, begin);
    }
};

}  // namespace

XorShift::XorShift(int64_t seed) {
    constexpr uint32_t kHashSeed = 0x3C074A61;
    std::string big_endian;
    for (int shift = 56; shift >= 0; shift -= 8) big_endian += static_cast<char>(seed >> shift);
    const uint32_t low = murmur3_32(big_endian, kHashSeed);
    state_ = uint64_t{murmur3_32(big_endian, low)} << 32 | low;
}

uint64_t XorShift::next_bits(int count) {
    state_ ^= state_ << 21;
    state_ ^= state_ >> 35;
    state_ ^= state_ << 4;
    return state_ & ((uint64_t{1} << count) - 1);
}

double XorShift::next_uniform() {
    const uint64_t high = next_bits(26);
    return static_cast<double>(high << 27 | next_bits(27)) * 0x1p-53;
}

// The polar method, which gives two numbers at a time.
double XorShift::next_normal() {
    if (spare_normal_) return *std::exchange(spare_normal_, std::nullopt);
    while (true) {
        const double x = 2 * next_uniform() - 1;
        const double y = 2 * next_uniform() - 1;
        const double square = x * x + y * y;
        if (square >= 1 || square == 0) continue;
        const double factor = std::sqrt(-2 * std::log(square) / square);
        spare_normal_ = y * factor;
        return x * factor;
    }
}

MersenneTwister::MersenneTwister(int64_t seed) {
    TwisterKey key{{static_cast<uint32_t>(seed >> 32), static_cast<uint32_t>(seed)}};
    engine_.seed(key);
}

uint64_t MersenneTwister::next_long() {
    const uint64_t high = engine_();
    return high << 32 | engine_();
}

uint32_t MersenneTwister::next_below(uint32_t limit) {
    while (true) {
        const uint64_t bits = engine_() >> 1;
        if (std::has_single_bit(limit)) return bits * limit >> 31;
        // The last, partial run of remainders would favour the small ones.
        if (bits - bits % limit + limit - 1 <= INT32_MAX) return bits % limit;
    }
}

}  // namespace lochan::functions
