#pragma once

#include <string>

#include "base/types.h"
#include "base/value.h"
#include "functions/time_zone.h"

namespace lochan::functions {

/// As `CAST(value AS STRING)` gives it; a NULL, at any depth, is "null". Binary gives its bytes, which may not be
/// UTF-8. A decimal below 1e-6 has an exponent only if `ansi` is false.
std::string to_text(const Value& value, const Type& type, const TimeZone& zone = {}, bool ansi = true);

/// As `show()` prints it: "NULL", and binary as `[0A FF]`.
std::string to_show_text(const Value& value, const Type& type, const TimeZone& zone = {});

/// As a Spark SQL literal: `'it\'s'`, `1L`, `1.5BD`, `DATE '2020-01-01'`.
std::string to_sql_text(const Value& value, const Type& type, const TimeZone& zone = {});

/// The parts of `to_text`, for loops that reuse one buffer.
void append_text(std::string& out, const Value& value, const Type& type, const TimeZone& zone = {}, bool ansi = true);
void append_integer(std::string& out, int64_t value, int min_digits = 1);
/// As Java's `toString`: "1.0", "1.0E10", "NaN".
void append_double(std::string& out, double value);
void append_float(std::string& out, float value);
/// Never with an exponent.
void append_decimal(std::string& out, Int128 unscaled, int scale);
/// As Java's `BigDecimal.toString`: "1E-7" for 0.0000001.
void append_java_decimal(std::string& out, Int128 unscaled, int scale);
void append_date(std::string& out, int64_t days);
void append_time(std::string& out, int64_t micros_of_day);
/// Takes a local time: see `TimeZone::to_local`.
void append_timestamp(std::string& out, int64_t local_micros);
/// `INTERVAL '1-2' YEAR TO MONTH`.
void append_interval(std::string& out, int64_t value, const Type& type);
void append_calendar_interval(std::string& out, CalendarInterval interval);

}  // namespace lochan::functions
