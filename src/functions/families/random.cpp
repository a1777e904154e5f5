#include <cmath>
#include <mutex>
#include <random>

#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/families/support.h"
#include "functions/hash.h"

namespace lochan::functions {
namespace {

/// Spark's generator: a seed gives the numbers that Spark gives to the rows of its first partition.
class XorShift {
public:
    explicit XorShift(int64_t seed) {
        constexpr uint32_t kHashSeed = 0x3C074A61;
        std::string big_endian;
        for (int shift = 56; shift >= 0; shift -= 8) big_endian += static_cast<char>(seed >> shift);
        const uint32_t low = murmur3_32(big_endian, kHashSeed);
        state_ = uint64_t{murmur3_32(big_endian, low)} << 32 | low;
    }

    double next_uniform() {
        const uint64_t high = next_bits(26);
        return static_cast<double>(high << 27 | next_bits(27)) * 0x1p-53;
    }

    /// The polar method, which gives two numbers at a time.
    double next_normal() {
        if (spare_) return *std::exchange(spare_, std::nullopt);
        while (true) {
            const double x = 2 * next_uniform() - 1;
            const double y = 2 * next_uniform() - 1;
            const double square = x * x + y * y;
            if (square >= 1 || square == 0) continue;
            const double factor = std::sqrt(-2 * std::log(square) / square);
            spare_ = y * factor;
            return x * factor;
        }
    }

private:
    uint64_t next_bits(int count) {
        state_ ^= state_ << 21;
        state_ ^= state_ >> 35;
        state_ ^= state_ << 4;
        return state_ & ((uint64_t{1} << count) - 1);
    }

    uint64_t state_;
    std::optional<double> spare_;
};

int64_t seed_at(const Call& call, size_t index) {
    if (index >= call.size()) {
        std::random_device device;
        return static_cast<int64_t>(uint64_t{device()} << 32 | device());
    }
    const Type& type = call.type(index);
    if (!type.is(TypeKind::Int) && !type.is(TypeKind::Long) && !type.is(TypeKind::Null))
        call.unexpected_type(index, "\"INT\" or \"BIGINT\"");
    const auto seed = call.try_constant(index);
    if (!seed) fail("SEED_EXPRESSION_IS_UNFOLDABLE", "The seed of {} must be a constant.", quote_name(call.name));
    return seed->is_null() ? 0 : seed->as_int();
}

ExprPtr random_numbers(int64_t seed, double (XorShift::*next)()) {
    struct Shared {
        XorShift generator;
        std::mutex mutex;
    };
    const std::shared_ptr<Shared> shared(new Shared{XorShift(seed)});
    const auto fill = [shared, next](std::span<const engine::Vector> /*none*/, engine::Vector& out, size_t rows) {
        const std::scoped_lock lock(shared->mutex);
        for (size_t row = 0; row < rows; ++row) out.data<double>()[row] = (shared->generator.*next)();
    };
    return resolved::kernel(fill, {}, TypeKind::Double, false);
}

ExprPtr rand(Call& call) {
    show_as(call, "rand");
    return random_numbers(seed_at(call, 0), &XorShift::next_uniform);
}

ExprPtr uniform(Call& call) {
    for (const size_t i : {0, 1}) {
        if (!call.type(i).is_numeric() && !call.type(i).is(TypeKind::Null)) call.unexpected_type(i, "a number");
        call.constant(i);
    }
    const ExprPtr fraction = random_numbers(seed_at(call, 2), &XorShift::next_uniform);
    if (call.type(0).is(TypeKind::Null) || call.type(1).is(TypeKind::Null)) return null_literal();
    const Type type = *common_type(call.type(0), call.type(1), false);
    const ExprPtr low = cast(call.context, call[0], TypeKind::Double);
    const ExprPtr range = call.function("-", {cast(call.context, call[1], TypeKind::Double), low});
    return cast(call.context, call.function("+", {low, call.function("*", {range, fraction})}), type);
}

ExprPtr uuid(Call& call) {
    if (call.size() == 1) refuse("uuid with a seed");
    const auto fill = [](std::span<const engine::Vector> /*none*/, engine::Vector& out, size_t rows) {
        for (size_t row = 0; row < rows; ++row) out.set_string(row, random_uuid());
    };
    return resolved::kernel(fill, {}, TypeKind::String, false);
}

}  // namespace

Family random_family() {
    return {"math",
            {
                {"rand random", "[seed]", "A random double from 0 up to 1.", "rand(7)", rand},
                {"randn", "[seed]", "A random double from the standard normal distribution.", "randn(7)",
                 [](Call& call) { return random_numbers(seed_at(call, 0), &XorShift::next_normal); }},
                {"uniform", "min, max[, seed]", "A random number between two constants, of their type.",
                 "uniform(1, 7, 42)", uniform},
                {"uuid", "[seed]", "A random UUID as text. A seed is refused.", "length(uuid())", uuid},
            }};
}

}  // namespace lochan::functions
