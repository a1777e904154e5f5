#pragma once

#include <optional>
#include <string_view>

#include "base/types.h"
#include "base/value.h"
#include "functions/time_zone.h"

/// Reads text as ANSI `CAST(text AS type)` does, white space at the ends included; nothing for text that is not of the
/// type or is out of its range. Results are in the units of `Value`. None of these allocates on its usual path.
namespace lochan::functions {

/// Without the spaces and control characters that casts ignore at either end.
std::string_view trim_blanks(std::string_view text);

/// t, true, y, yes, 1 and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);
/// A sign and digits. `allow_fraction`, as with ANSI off, drops a point and the digits after it.
std::optional<int64_t> parse_integer(std::string_view text, bool allow_fraction = false);
/// Java's syntax (`1e3`, `1.5d`, `0x1p3`), and NaN, Inf and Infinity in any case.
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

/// Unscaled, rounded half up to `scale`; an exponent is allowed.
std::optional<Int128> parse_decimal(std::string_view text, int precision, int scale);

/// A number's digits as Java's BigDecimal counts them: 1.50 has {3, 2}, 0.01 {1, 2} and 1e3 {1, -3}.
struct DecimalShape {
    int precision;
    int scale;
};
std::optional<DecimalShape> parse_decimal_shape(std::string_view text);

/// `yyyy[-m[-d[ anything]]]`, with a sign and up to seven digits for the year.
std::optional<int32_t> parse_date(std::string_view text);
/// `h:m[:s[.f]]`, with or without AM or PM.
std::optional<int64_t> parse_time(std::string_view text);
/// A date, a time or both, then perhaps a zone that overrides `zone`. A time alone is on today's date.
std::optional<int64_t> parse_timestamp(std::string_view text, const TimeZone& zone);
/// A zone in the text is ignored, or with `allow_zone` false makes it invalid.
std::optional<int64_t> parse_timestamp_ntz(std::string_view text, bool allow_zone = true);

/// `1-2`, `3 04:05:06.7` or `INTERVAL '1-2' YEAR TO MONTH`, for a year-month or a day-time `type`.
std::optional<int64_t> parse_interval(std::string_view text, const Type& type);
/// `[interval] 1 month -2 days`.
std::optional<CalendarInterval> parse_calendar_interval(std::string_view text);

/// Hexadecimal digits, with no white space, as bytes. An odd count has a zero put in front.
std::optional<std::string> parse_hex(std::string_view text);

/// Any type that is not nested, by the functions above.
std::optional<Value> parse_value(std::string_view text, const Type& type, const TimeZone& zone);

}  // namespace lochan::functions
