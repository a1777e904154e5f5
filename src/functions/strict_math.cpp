#include "functions/strict_math.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <numbers>

#pragma STDC FP_CONTRACT OFF

namespace lochan::functions {
namespace {

/// ln 2 in two parts, of which the first times a whole number is exact.
constexpr double kLn2High = 6.93147180369123816490e-01;
constexpr double kLn2Low = 1.90821492927058770002e-10;

/// The methods choose their ranges by the upper half of the magnitude's bits.
uint32_t upper_bits(double x) { return std::bit_cast<uint64_t>(std::abs(x)) >> 32; }
constexpr uint32_t kHalfLn2Bits = 0x3FD62E42;

/// x * (c0 + x * (c1 + ...)).
double series(double x, std::initializer_list<double> coefficients) {
    double total = 0;
    for (auto next = std::rbegin(coefficients); next != std::rend(coefficients); ++next) total = x * (*next + total);
    return total;
}

}  // namespace

double strict_exp(double x) {
    if (!(std::abs(x) < 746)) return std::exp(x);
    if (std::abs(x) < 0x1p-28) return 1 + x;
    constexpr uint32_t kOneAndHalfLn2Bits = 0x3FF0A2B2;
    double twos = std::trunc(std::numbers::log2e * x + std::copysign(0.5, x));
    if (upper_bits(x) < kOneAndHalfLn2Bits) twos = upper_bits(x) > kHalfLn2Bits ? std::copysign(1, x) : 0;
    const double high = x - twos * kLn2High;
    const double low = twos * kLn2Low;
    const double rest = high - low;
    const double c =
        rest - series(rest * rest, {1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
                                    -1.65339022054652515390e-06, 4.13813679705723846039e-08});
    return std::ldexp(1 - ((low - rest * c / (2 - c)) - high), static_cast<int>(twos));
}

double strict_log(double x) {
    if (!(x > 0) || std::isinf(x)) return std::log(x);
    int exponent = 0;
    const double mantissa = 2 * std::frexp(x, &exponent);
    const uint32_t top = upper_bits(mantissa) & 0xFFFFF;
    const bool exceeds_root_of_two = top >= 0x6A09C;
    const double twos = exceeds_root_of_two ? exponent : exponent - 1;
    const double f = (exceeds_root_of_two ? mantissa / 2 : mantissa) - 1;
    const double high = twos * kLn2High;
    const double low = twos * kLn2Low;
    if (((top + 2) & 0xFFFFF) < 3) return high - ((f * f * (0.5 - 0.33333333333333333 * f) - low) - f);

    const double s = f / (2 + f);
    const double square = s * s;
    const double fourth = square * square;
    const double odd = 6.666666666666735130e-01 +
                       series(fourth, {2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01});
    const double tail =
        square * odd + series(fourth, {3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01});
    if (top < 0x6147A || top > 0x6B851) return high - ((s * (f - tail) - low) - f);
    const double half_square = 0.5 * f * f;
    return high - ((half_square - (s * (half_square + tail) + low)) - f);
}

double strict_log10(double x) {
    if (!(x > 0) || std::isinf(x)) return std::log10(x);
    const int twos = std::ilogb(x) + (x < 1 ? 1 : 0);
    const double rest = twos * 3.69423907715893078616e-13 + std::numbers::log10e * strict_log(std::ldexp(x, -twos));
    return rest + twos * 3.01029995663611771306e-01;
}

double strict_cosh(double x) {
    const double size = std::abs(x);
    if (upper_bits(x) <= kHalfLn2Bits || !(size < 709)) return std::cosh(x);
    const double grown = strict_exp(size);
    return size < 22 ? 0.5 * grown + 0.5 / grown : 0.5 * grown;
}

}  // namespace lochan::functions
