#pragma once

#include <cstdint>

namespace lochan::functions {

/// A number as `digits` divided by ten to the power of `scale`, which may be negative. `digits` has no trailing zeros.
struct FloatDigits {
    int64_t digits = 0;
    int scale = 0;
};

/// The digits that Java 17 prints for a finite number. Spark's text, casts to decimal and rounding all start from them.
/// They identify the number, but are not always the fewest that do.
FloatDigits java_digits(double value);
FloatDigits java_digits(float value);

}  // namespace lochan::functions
