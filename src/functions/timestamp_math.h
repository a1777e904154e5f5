#pragma once

#include <optional>
#include <string_view>

#include "base/value.h"
#include "functions/time_zone.h"

/// Calendar arithmetic on instants in a zone. For a timestamp without a zone, pass UTC.
namespace lochan::functions {

/// Months, then days, move the local date and keep the local time; microseconds then move the instant. Nothing on
/// overflow.
std::optional<int64_t> add_interval(int64_t instant, int64_t months, int64_t days, int64_t micros,
                                    const TimeZone& zone);

/// A day-time interval, whose whole days are days of the calendar.
std::optional<int64_t> add_day_time(int64_t instant, int64_t micros, const TimeZone& zone);

enum class TimeUnit : uint8_t { Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year };

/// By its full name in any case.
std::optional<TimeUnit> find_time_unit(std::string_view name);
/// Microseconds in a unit up to Week, or months in a longer one.
int64_t time_unit_size(TimeUnit unit);

/// The first day of the week (Monday), month, quarter or year.
int64_t truncate_date(int64_t days, TimeUnit unit);
int64_t truncate_timestamp(int64_t instant, TimeUnit unit, const TimeZone& zone);

/// Whole units from one local time to another.
int64_t units_between(int64_t from, int64_t to, TimeUnit unit);

}  // namespace lochan::functions
