#include "functions/timestamp_math.h"

#include <array>

#include "base/text.h"
#include "functions/calendar.h"

namespace lochan::functions {
namespace {

struct UnitFacts {
    std::string_view name;
    int64_t size;
};

constexpr std::array<UnitFacts, 10> kUnits{{{"microsecond", 1},
                                            {"millisecond", kMicrosPerMilli},
                                            {"second", kMicrosPerSecond},
                                            {"minute", kMicrosPerMinute},
                                            {"hour", kMicrosPerHour},
                                            {"day", kMicrosPerDay},
                                            {"week", 7 * kMicrosPerDay},
                                            {"month", 1},
                                            {"quarter", 3},
                                            {"year", 12}}};

/// The same local time on the date that `move` gives.
template <class Move>
std::optional<int64_t> on_other_date(int64_t instant, const TimeZone& zone, Move move) {
    const int64_t local = zone.to_local(instant);
    const auto moved = micros_from_days(move(floor_div(local, kMicrosPerDay)), floor_mod(local, kMicrosPerDay));
    return moved ? std::optional(zone.to_instant(*moved, zone.offset_at(instant))) : std::nullopt;
}

}  // namespace

std::optional<int64_t> add_interval(int64_t instant, int64_t months, int64_t days, int64_t micros,
                                    const TimeZone& zone) {
    std::optional<int64_t> result = instant;
    if (months != 0) result = on_other_date(instant, zone, [months](int64_t date) { return add_months(date, months); });
    if (result && days != 0) result = on_other_date(*result, zone, [days](int64_t date) { return date + days; });
    return result && !__builtin_add_overflow(*result, micros, &*result) ? result : std::nullopt;
}

std::optional<int64_t> add_day_time(int64_t instant, int64_t micros, const TimeZone& zone) {
    if (zone.is_fixed()) return add_interval(instant, 0, 0, micros, zone);
    return add_interval(instant, 0, micros / kMicrosPerDay, micros % kMicrosPerDay, zone);
}

std::optional<TimeUnit> find_time_unit(std::string_view name) {
    for (size_t i = 0; i < kUnits.size(); ++i) {
        if (equals_ignore_case(name, kUnits[i].name)) return static_cast<TimeUnit>(i);
    }
    return std::nullopt;
}

int64_t time_unit_size(TimeUnit unit) { return kUnits[static_cast<size_t>(unit)].size; }

int64_t truncate_date(int64_t days, TimeUnit unit) {
    if (unit == TimeUnit::Week) return days - weekday_of(days);
    const CivilDate date = civil_from_days(days);
    return days_from_civil({date.year, date.month - static_cast<int>((date.month - 1) % time_unit_size(unit)), 1});
}

int64_t truncate_timestamp(int64_t instant, TimeUnit unit, const TimeZone& zone) {
    if (unit >= TimeUnit::Week) return zone.start_of(truncate_date(zone.date_of(instant), unit));
    const int64_t local = zone.to_local(instant);
    const int64_t time = floor_mod(local, kMicrosPerDay);
    const auto truncated = micros_from_days(floor_div(local, kMicrosPerDay), time - time % time_unit_size(unit));
    if (!truncated) TimeZone::fail_overflow();
    return zone.to_instant(*truncated, zone.offset_at(instant));
}

int64_t units_between(int64_t from, int64_t to, TimeUnit unit) {
    if (unit <= TimeUnit::Week) return static_cast<int64_t>((Int128{to} - from) / time_unit_size(unit));
    const int64_t first_day = floor_div(from, kMicrosPerDay);
    int64_t last_day = floor_div(to, kMicrosPerDay);
    const int64_t time_ahead = floor_mod(to, kMicrosPerDay) - floor_mod(from, kMicrosPerDay);
    if (last_day > first_day && time_ahead < 0) --last_day;
    if (last_day < first_day && time_ahead > 0) ++last_day;
    // With 32 slots to a month, a month counts only once its day has been reached.
    const auto slot = [](CivilDate date) { return (date.year * 12 + date.month) * 32 + date.day; };
    return (slot(civil_from_days(last_day)) - slot(civil_from_days(first_day))) / 32 / time_unit_size(unit);
}

}  // namespace lochan::functions
