#include "functions/java_digits.h"

#include <charconv>
#include <cmath>
#include <limits>

#include "functions/decimal.h"
#include "functions/parse_text.h"

namespace lochan::functions {
namespace {

FloatDigits without_trailing_zeros(FloatDigits number) {
    for (; number.digits % 10 == 0; --number.scale) number.digits /= 10;
    return number;
}

template <class Float>
FloatDigits fewest_digits(Float size) {
    char buffer[32];
    const std::string_view text(buffer,
                                std::to_chars(buffer, buffer + sizeof buffer, size, std::chars_format::scientific).ptr);
    const size_t mark = text.find('e');
    FloatDigits number{.scale = -1 - static_cast<int>(*parse_integer(text.substr(mark + 1)))};
    for (const char c : text.substr(0, mark)) {
        if (c == '.') continue;
        number.digits = number.digits * 10 + (c - '0');
        ++number.scale;
    }
    return number;
}

/// A whole number keeps every digit that is worth more than a quarter of the gap to its neighbours.
FloatDigits whole_number_digits(int64_t whole, int spare_bits) {
    const int dropped = spare_bits > 1 ? count_digits(Int128{1} << spare_bits) - 1 : 0;
    return without_trailing_zeros({static_cast<int64_t>(drop_digits(whole, dropped)), -dropped});
}

/// Java places the first digit by the tangent at 1.5, which may be one place too high. It then keeps that place if the
/// power of ten there can stand for the number.
double estimated_log10(long double size) {
    int exponent = 0;
    const auto fraction = static_cast<double>(2 * std::frexp(size, &exponent));
    return std::log10(1.5) + (fraction - 1.5) / (1.5 * std::log(10.0)) + (exponent - 1) * std::log10(2.0);
}

/// Takes two digits or more, until they, or the next number of as many digits, lie strictly within `margin` of `size`.
FloatDigits digits_within(long double size, long double margin) {
    constexpr int kWorkingDigits = 36;
    const int scale = kWorkingDigits - 1 - static_cast<int>(std::floor(std::log10(size)));
    const auto scaled = [scale](long double number) {
        char buffer[64];
        const char* end =
            std::to_chars(buffer, buffer + sizeof buffer, number, std::chars_format::scientific, kWorkingDigits).ptr;
        return *parse_decimal({buffer, end}, kMaxDecimalPrecision, scale);
    };
    const Int128 exact = scaled(size);
    const Int128 lowest = scaled(size - margin);
    const Int128 highest = scaled(size + margin);
    const bool counts_from_above = estimated_log10(size) >= std::floor(std::log10(size)) + 1;
    for (int dropped = count_digits(counts_from_above ? highest : exact) - 2;; --dropped) {
        const Int128 below = exact - exact % kPowersOfTen[dropped];
        const bool may_fall = below > lowest;
        const bool may_rise = below + kPowersOfTen[dropped] < highest;
        if (!may_fall && !may_rise) continue;
        const Rounding rounding = !may_rise ? Rounding::Floor : !may_fall ? Rounding::Ceiling : Rounding::HalfEven;
        return without_trailing_zeros({static_cast<int64_t>(drop_digits(exact, dropped, rounding)), scale - dropped});
    }
}

template <class Float>
FloatDigits unsigned_digits(Float size) {
    using Limits = std::numeric_limits<Float>;
    int exponent = 0;
    const bool is_power_of_two = std::frexp(size, &exponent) == Float{0.5};
    if (size < Float{0x1p63} && size == std::floor(size)) {
        return whole_number_digits(static_cast<int64_t>(size), exponent - Limits::digits - 2);
    }
    if (size < Float{0x1p63} && size >= Limits::min() && !is_power_of_two) return fewest_digits(size);
    const int gap_exponent = std::max(exponent, Limits::min_exponent) - Limits::digits;
    return digits_within(size, std::ldexp(1.0L, gap_exponent - (is_power_of_two ? 2 : 1)));
}

template <class Float>
FloatDigits signed_digits(Float value) {
    if (value == 0) return {};
    const FloatDigits size = unsigned_digits(std::abs(value));
    return {value < 0 ? -size.digits : size.digits, size.scale};
}

}  // namespace

FloatDigits java_digits(double value) { return signed_digits(value); }

FloatDigits java_digits(float value) { return signed_digits(value); }

}  // namespace lochan::functions
