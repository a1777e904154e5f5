#include "functions/decimal.h"

#include <algorithm>
#include <cmath>

#include "functions/java_digits.h"
#include "functions/parse_text.h"
#include "functions/to_text.h"

namespace lochan::functions {
namespace {

constexpr int kMinAdjustedScale = 6;
/// The largest power of ten that fits 64 bits.
constexpr int kDigitsPerWord = 19;

UInt128 magnitude(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value); }

/// An unsigned number of 256 bits: room for the product of two decimals.
struct Wide {
    UInt128 high = 0;
    UInt128 low = 0;

    auto operator<=>(const Wide&) const = default;
};

Wide operator+(Wide a, Wide b) { return {a.high + b.high + (a.low + b.low < a.low ? 1 : 0), a.low + b.low}; }
Wide operator-(Wide a, Wide b) { return {a.high - b.high - (a.low < b.low ? 1 : 0), a.low - b.low}; }

Wide product(UInt128 a, UInt128 b) {
    const UInt128 a_low = static_cast<uint64_t>(a);
    const UInt128 b_low = static_cast<uint64_t>(b);
    const auto shifted = [](UInt128 middle) { return Wide{middle >> 64, middle << 64}; };
    return Wide{(a >> 64) * (b >> 64), a_low * b_low} + shifted((a >> 64) * b_low) + shifted(a_low * (b >> 64));
}

/// Times ten to the power of `digits`; nothing on overflow.
std::optional<Wide> scale_up(Wide value, int digits) {
    for (; digits > 0; digits -= kMaxDecimalPrecision) {
        const UInt128 factor = kPowersOfTen[std::min(digits, kMaxDecimalPrecision)];
        const Wide upper = product(value.high, factor);
        value = product(value.low, factor);
        if (upper.high != 0 || __builtin_add_overflow(value.high, upper.low, &value.high)) return std::nullopt;
    }
    return value;
}

struct Division {
    Wide quotient;
    Wide remainder;
};

Division divide(Wide a, Wide b) {
    if (a.high == 0 && b.high == 0) return {{0, a.low / b.low}, {0, a.low % b.low}};
    if (b.high == 0 && b.low >> 64 == 0) {
        const UInt128 middle = (a.high % b.low) << 64 | a.low >> 64;
        const UInt128 last = (middle % b.low) << 64 | static_cast<uint64_t>(a.low);
        return {{a.high / b.low, (middle / b.low) << 64 | last / b.low}, {0, last % b.low}};
    }
    Division result;
    for (int bit = 255; bit >= 0; --bit) {
        const UInt128 next = (bit >= 128 ? a.high >> (bit - 128) : a.low >> bit) & 1;
        result.remainder = result.remainder + result.remainder + Wide{0, next};
        result.quotient = result.quotient + result.quotient;
        if (result.remainder >= b) {
            result.remainder = result.remainder - b;
            result.quotient.low |= 1;
        }
    }
    return result;
}

/// Whether an inexact quotient moves away from zero. `rest` compares the remainder with half of the divisor.
bool rounds_away(Rounding rounding, std::strong_ordering rest, bool negative, bool odd) {
    switch (rounding) {
        case Rounding::HalfUp: return std::is_gteq(rest);
        case Rounding::HalfEven: return std::is_gt(rest) || (std::is_eq(rest) && odd);
        case Rounding::Floor: return negative;
        case Rounding::Ceiling: return !negative;
        default: return false;
    }
}

Wide rounded_quotient(Wide a, Wide b, bool negative, Rounding rounding) {
    const auto [quotient, remainder] = divide(a, b);
    if (remainder == Wide{}) return quotient;
    const bool away = rounds_away(rounding, remainder <=> b - remainder, negative, (quotient.low & 1) != 0);
    return away ? quotient + Wide{0, 1} : quotient;
}

std::optional<Int128> narrow(Wide value, bool negative, int precision) {
    if (value.high != 0 || value.low >= static_cast<UInt128>(kPowersOfTen[precision])) return std::nullopt;
    return negative ? -static_cast<Int128>(value.low) : static_cast<Int128>(value.low);
}

std::optional<Int128> fit(Wide value, bool negative, int scale, const Type& result) {
    if (scale <= result.scale()) {
        const auto scaled = scale_up(value, result.scale() - scale);
        return scaled ? narrow(*scaled, negative, result.precision()) : std::nullopt;
    }
    // Rounding half up looks only at the first digit dropped, so all but the last step can truncate.
    int digits = scale - result.scale();
    for (; digits > kDigitsPerWord; digits -= kDigitsPerWord) {
        value = divide(value, {0, static_cast<UInt128>(kPowersOfTen[kDigitsPerWord])}).quotient;
    }
    const Wide divisor{0, static_cast<UInt128>(kPowersOfTen[digits])};
    return narrow(rounded_quotient(value, divisor, negative, Rounding::HalfUp), negative, result.precision());
}

Wide magnitude_at_scale(Decimal value, int scale) {
    return product(magnitude(value.unscaled), kPowersOfTen[scale - value.scale]);
}

std::string decimal_text(Decimal value) {
    std::string text;
    append_decimal(text, value.unscaled, value.scale);
    return text;
}

}  // namespace

int count_digits(Int128 unscaled) {
    const auto first_above = std::ranges::upper_bound(kPowersOfTen, static_cast<Int128>(magnitude(unscaled)));
    return std::max(1, static_cast<int>(first_above - kPowersOfTen.begin()));
}

Type bounded_decimal(int precision, int scale) {
    return Type::decimal(std::min(precision, kMaxDecimalPrecision), std::min(scale, kMaxDecimalPrecision));
}

Type adjusted_decimal(int precision, int scale) {
    if (precision <= kMaxDecimalPrecision) return Type::decimal(precision, scale);
    const int room = kMaxDecimalPrecision - (precision - scale);
    return Type::decimal(kMaxDecimalPrecision, std::max(room, std::min(scale, kMinAdjustedScale)));
}

Int128 drop_digits(Int128 unscaled, int64_t digits, Rounding rounding) {
    if (digits == 0 || unscaled == 0) return unscaled;
    const bool negative = unscaled < 0;
    Int128 quotient = 0;
    auto rest = std::strong_ordering::less;
    if (digits <= kMaxDecimalPrecision) {
        const Int128 divisor = kPowersOfTen[digits];
        quotient = unscaled / divisor;
        const auto remainder = static_cast<Int128>(magnitude(unscaled - quotient * divisor));
        if (remainder == 0) return quotient;
        rest = remainder <=> divisor - remainder;
    }
    if (!rounds_away(rounding, rest, negative, (quotient & 1) != 0)) return quotient;
    return negative ? quotient - 1 : quotient + 1;
}

std::optional<Int128> rescale(Decimal value, const Type& result) {
    const int added = result.scale() - value.scale;
    if (added <= 0) {
        const Int128 rounded = drop_digits(value.unscaled, -added);
        return fits_precision(rounded, result.precision()) ? std::optional(rounded) : std::nullopt;
    }
    if (value.unscaled == 0) return 0;
    if (added > result.precision() || !fits_precision(value.unscaled, result.precision() - added)) return std::nullopt;
    return value.unscaled * kPowersOfTen[added];
}

std::optional<Int128> add_decimals(Decimal a, Decimal b, const Type& result) {
    const int scale = std::max(a.scale, b.scale);
    const Wide left = magnitude_at_scale(a, scale);
    const Wide right = magnitude_at_scale(b, scale);
    if ((a.unscaled < 0) == (b.unscaled < 0)) return fit(left + right, a.unscaled < 0, scale, result);
    return left >= right ? fit(left - right, a.unscaled < 0, scale, result)
                         : fit(right - left, b.unscaled < 0, scale, result);
}

std::optional<Int128> multiply_decimals(Decimal a, Decimal b, const Type& result) {
    const bool negative = (a.unscaled < 0) != (b.unscaled < 0);
    return fit(product(magnitude(a.unscaled), magnitude(b.unscaled)), negative, a.scale + b.scale, result);
}

std::optional<Int128> divide_decimals(Decimal a, Decimal b, const Type& result, Rounding rounding) {
    const int shift = result.scale() - a.scale + b.scale;
    const auto dividend = scale_up({0, magnitude(a.unscaled)}, shift);
    const auto divisor = scale_up({0, magnitude(b.unscaled)}, -shift);
    if (!dividend || !divisor) return std::nullopt;
    const bool negative = (a.unscaled < 0) != (b.unscaled < 0);
    return narrow(rounded_quotient(*dividend, *divisor, negative, rounding), negative, result.precision());
}

std::optional<Int128> decimal_remainder(Decimal a, Decimal b, const Type& result) {
    const int scale = std::max(a.scale, b.scale);
    const Wide remainder = divide(magnitude_at_scale(a, scale), magnitude_at_scale(b, scale)).remainder;
    return fit(remainder, a.unscaled < 0, scale, result);
}

// One division rounds correctly when both of its operands are exact.
double decimal_to_double(Decimal value) {
    if (magnitude(value.unscaled) < UInt128{1} << 53 && value.scale <= 18) {
        return static_cast<double>(static_cast<int64_t>(value.unscaled)) /
               static_cast<double>(static_cast<int64_t>(kPowersOfTen[value.scale]));
    }
    return *parse_double(decimal_text(value));
}

float decimal_to_float(Decimal value) {
    if (magnitude(value.unscaled) < UInt128{1} << 24 && value.scale <= 10) {
        return static_cast<float>(value.unscaled) / static_cast<float>(kPowersOfTen[value.scale]);
    }
    return *parse_float(decimal_text(value));
}

std::optional<Int128> double_to_decimal(double value, const Type& result) {
    if (!std::isfinite(value)) return std::nullopt;
    const auto [digits, scale] = java_digits(value);
    return rescale({digits, scale}, result);
}

}  // namespace lochan::functions
