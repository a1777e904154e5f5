#include "functions/random.h"

#include <mutex>
#include <random>

#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/families/support.h"

namespace lochan::functions {
namespace {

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

/// Rows take their turns at one generator, whichever threads they are on.
template <class Generator, class Draw>
ExprPtr drawing(int64_t seed, Exprs inputs, Type result, Draw draw) {
    struct Shared {
        explicit Shared(int64_t seed) : generator(seed) {}
        Generator generator;
        std::mutex mutex;
    };
    const auto fill = [draw, shared = std::make_shared<Shared>(seed)](std::span<const engine::Vector> in,
                                                                      engine::Vector& out, size_t rows) {
        const std::scoped_lock lock(shared->mutex);
        for (size_t row = 0; row < rows; ++row) {
            if constexpr (std::is_invocable_v<Draw, Generator&>) {
                detail::store(out, row, std::invoke(draw, shared->generator));
            } else {
                out.set(row, in[0].is_null(row) ? Value() : draw(shared->generator, in[0].get(row)));
            }
        }
    };
    return resolved::kernel(fill, std::move(inputs), std::move(result), false);
}

ExprPtr random_numbers(int64_t seed, double (XorShift::*next)()) {
    return drawing<XorShift>(seed, {}, TypeKind::Double, next);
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
    if (call.type(0).is(TypeKind::Null) || call.type(1).is(TypeKind::Null)) return null_literal(TypeKind::Double);
    const bool has_one_integer = call.type(0).is_integral() != call.type(1).is_integral();
    const Type type = has_one_integer ? call.type(call.type(0).is_integral() ? 1 : 0)
                                      : *common_type(call.type(0), call.type(1), false);
    const ExprPtr low = cast(call.context, call[0], TypeKind::Double);
    const ExprPtr range = call.function("-", {cast(call.context, call[1], TypeKind::Double), low});
    return cast(call.context, call.function("+", {low, call.function("*", {range, fraction})}), type);
}

ExprPtr uuid(Call& call) {
    call.display = "uuid()";
    return drawing<MersenneTwister>(seed_at(call, 0), {}, TypeKind::String, [](MersenneTwister& random) {
        // The fixed bits are the version, 4, and the variant.
        const uint64_t high = (random.next_long() & ~uint64_t{0xF000}) | 0x4000;
        const uint64_t low = (random.next_long() & ~(uint64_t{3} << 62)) | uint64_t{1} << 63;
        return fmt("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFFF, low >> 48,
                   low & 0xFFFF'FFFF'FFFF);
    });
}

ExprPtr randstr(Call& call) {
    call.coerce(0, TypeKind::Int);
    const Value given = call.constant(0);
    const int64_t length = given.is_null() ? 0 : given.as_int();
    if (length < 0) fail("INVALID_PARAMETER_VALUE.LENGTH", "The length of randstr cannot be negative.");
    return drawing<XorShift>(seed_at(call, 1), {}, TypeKind::String, [length](XorShift& random) {
        constexpr Text kAlphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        std::string text(length, ' ');
        for (char& c : text)
            c = kAlphabet[std::abs(static_cast<int32_t>(random.next_bits(32)) % std::ssize(kAlphabet))];
        return text;
    });
}

ExprPtr shuffle_array(Call& call) {
    call.display = call_text("shuffle", {call[0]});
    return drawing<MersenneTwister>(seed_at(call, 1), {call[0]}, require_array(call, 0),
                                    [](MersenneTwister& random, const Value& array) {
                                        Value::List items = array.items();
                                        for (uint32_t i = 0; i < items.size(); ++i)
                                            std::swap(items[i], items[random.next_below(i + 1)]);
                                        return Value::list(std::move(items));
                                    });
}

}  // namespace

Family random_family() {
    return {
        "random",
        {
            {"rand random", "[seed]", "A random double from 0 up to 1.", "rand(7)", rand},
            {"randn", "[seed]", "A random double from the standard normal distribution.", "randn(7)",
             [](Call& call) { return random_numbers(seed_at(call, 0), &XorShift::next_normal); }},
            {"uniform", "min, max[, seed]", "A random number between two constants, of their type.",
             "uniform(1, 7, 42)", uniform},
            {"uuid", "[seed]", "A random UUID as text.", "uuid()", uuid},
            {"randstr", "length[, seed]", "Random letters and digits.", "randstr(8)", randstr},
            {"shuffle", "array[, seed]", "The elements in a random order.", "shuffle(array(1, 2, 3))", shuffle_array},
        }};
}

}  // namespace lochan::functions
