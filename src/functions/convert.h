#pragma once

#include <functional>
#include <string>

#include "base/types.h"
#include "base/value.h"
#include "functions/time_zone.h"

namespace lochan::functions {

/// What becomes of a value that an operation has no answer for.
enum class OnError : uint8_t {
    Fail,
    /// The `try_` functions.
    Null,
    /// With ANSI off: integers wrap around, and most other failures give NULL.
    Legacy,
};

/// A cast between two types that allow it: what casts mean, one value at a time.
struct Conversion {
    Type from;
    Type to;
    TimeZone zone;
    OnError on_error = OnError::Fail;
    /// The table column that the value is for, if it is being stored.
    std::optional<std::string> column;

    Value operator()(const Value& value) const;
};

/// Throws NUMERIC_VALUE_OUT_OF_RANGE.
[[noreturn]] void fail_decimal_range(std::string_view value, const Type& decimal);

/// As Java's `(long) value`: toward zero, stopping at the ends of the range, and 0 for NaN.
int64_t saturate_to_long(double value);

/// The low bits of `value`, as many as the integral `type` has.
int64_t wrap_integer(Int128 value, const Type& type);

}  // namespace lochan::functions
