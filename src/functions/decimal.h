#pragma once

#include <array>
#include <optional>

#include "base/types.h"
#include "base/value.h"

/// Exact arithmetic on unscaled decimals. A result is nothing if it does not fit its type.
namespace lochan::functions {

inline constexpr auto kPowersOfTen = [] {
    std::array<Int128, kMaxDecimalPrecision + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
}();

constexpr bool fits_precision(Int128 unscaled, int precision) {
    return unscaled < kPowersOfTen[precision] && unscaled > -kPowersOfTen[precision];
}

/// At least 1.
int count_digits(Int128 unscaled);

/// Both numbers capped at 38.
Type bounded_decimal(int precision, int scale);
/// Spark's type for an arithmetic result: past 38 digits it gives up fraction digits, down to six.
Type adjusted_decimal(int precision, int scale);

enum class Rounding : uint8_t { HalfUp, HalfEven, Floor, Ceiling, Down };

/// Divides by ten to the power of `digits`, which is not negative.
Int128 drop_digits(Int128 unscaled, int64_t digits, Rounding rounding = Rounding::HalfUp);

struct Decimal {
    Int128 unscaled;
    int scale;
};

/// These round half up to the result's scale. A divisor must not be zero.
std::optional<Int128> rescale(Decimal value, const Type& result);
std::optional<Int128> add_decimals(Decimal a, Decimal b, const Type& result);
std::optional<Int128> multiply_decimals(Decimal a, Decimal b, const Type& result);
std::optional<Int128> divide_decimals(Decimal a, Decimal b, const Type& result, Rounding rounding = Rounding::HalfUp);
/// With the sign of `a`.
std::optional<Int128> decimal_remainder(Decimal a, Decimal b, const Type& result);

/// The nearest double or float.
double decimal_to_double(Decimal value);
float decimal_to_float(Decimal value);
/// Rounds the digits that Java prints for `value`.
std::optional<Int128> double_to_decimal(double value, const Type& result);

}  // namespace lochan::functions
