#include <cmath>

#include "functions/calendar.h"
#include "functions/datetime_names.h"
#include "functions/families.h"
#include "functions/families/operators.h"
#include "functions/families/support.h"
#include "functions/parse_text.h"
#include "functions/timestamp_math.h"

namespace lochan::functions {
namespace {

int32_t checked_date(int64_t days) {
    if (!std::in_range<int32_t>(days)) fail_overflow(TypeKind::Date, "The date");
    return static_cast<int32_t>(days);
}

int64_t checked_instant(std::optional<int64_t> instant) {
    if (!instant) TimeZone::fail_overflow();
    return *instant;
}

/// Takes the unit out of the arguments, which are then those of the kernel.
TimeUnit take_unit_argument(Call& call, Text shown_name) {
    const Value name = call.type(0).is(TypeKind::String) ? call.constant(0) : Value();
    const std::string text = name.is_null() ? "" : name.as_string();
    const auto unit = equals_ignore_case(text, "dayofyear") ? TimeUnit::Day : find_time_unit(text);
    if (!unit) {
        fail("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
             "{} is not a unit for {}. Write one from MICROSECOND to YEAR, without quotes.", call[0]->display,
             quote_name(call.name));
    }
    show_as(call, shown_name);
    call.arguments.erase(call.arguments.begin());
    return *unit;
}

ExprPtr timestamp_add(Call& call) {
    const TimeUnit unit = take_unit_argument(call, "timestampadd");
    call.coerce(0, TypeKind::Long);
    const auto add = [unit, zone = coerce_timestamp(call, 1)](int64_t count, int64_t instant) {
        int64_t amount = 0;
        if (__builtin_mul_overflow(count, time_unit_size(unit), &amount)) TimeZone::fail_overflow();
        if (unit <= TimeUnit::Hour) return checked_instant(add_interval(instant, 0, 0, amount, zone));
        if (unit <= TimeUnit::Week) return checked_instant(add_day_time(instant, amount, zone));
        return checked_instant(std::in_range<int32_t>(amount) ? add_interval(instant, amount, 0, 0, zone)
                                                              : std::nullopt);
    };
    return call.kernel(loop<int64_t, int64_t>(add), call.type(1));
}

ExprPtr timestamp_diff(Call& call) {
    const TimeUnit unit = take_unit_argument(call, "timestampdiff");
    coerce_all(call, TypeKind::Timestamp);
    const auto between = [unit, zone = session_zone(call)](int64_t from, int64_t to) {
        return units_between(zone.to_local(from), zone.to_local(to), unit);
    };
    return call.kernel(loop<int64_t, int64_t>(between), TypeKind::Long);
}

ExprPtr move_days(Call& call, int sign) {
    call.coerce(0, TypeKind::Date);
    const Type& type = call.type(1);
    const Value* text = type.is(TypeKind::String) ? literal_value(call[1]) : nullptr;
    if (text != nullptr && !call.context.ansi && !parse_integer(text->as_string())) {
        fail("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER", "The second argument of {} must be a whole number of days.",
             call.name);
    }
    const bool reads_as_days =
        type.is(TypeKind::Null) || (type.is(TypeKind::String) && (call.context.ansi || text != nullptr));
    if (!reads_as_days && (!type.is_integral() || type.is(TypeKind::Long)))
        call.unexpected_type(1, "\"INT\", \"SMALLINT\" or \"TINYINT\"");
    call.coerce(1, TypeKind::Int);
    const auto move = [sign](int32_t date, int32_t days) { return checked_date(date + int64_t{days} * sign); };
    // By way of a count of days, since the engine takes the two outermost dates for infinities, which never move.
    const std::string pattern = fmt("(DATE 'epoch' + CAST($0 - DATE 'epoch' {} $1 AS INTEGER))", sign < 0 ? '-' : '+');
    return native_or_kernel(call, pattern, loop<int32_t, int32_t>(move), TypeKind::Date);
}

ExprPtr date_add(Call& call) {
    show_as(call, "date_add");
    return move_days(call, 1);
}

ExprPtr date_diff(Call& call) {
    coerce_all(call, TypeKind::Date);
    const auto between = [](int32_t end, int32_t start) { return static_cast<int32_t>(int64_t{end} - start); };
    return native_or_kernel(call, "CAST($0 - $1 AS $T)", loop<int32_t, int32_t>(between), TypeKind::Int);
}

ExprPtr bind_add_months(Call& call) {
    coerce_each(call, {TypeKind::Date, TypeKind::Int});
    return call.kernel(
        loop<int32_t, int32_t>([](int32_t date, int32_t months) { return checked_date(add_months(date, months)); }),
        TypeKind::Date);
}

int days_left_in_month(CivilDate date) { return days_in_month(date.year, date.month) - date.day; }

ExprPtr last_day(Call& call) {
    call.coerce(0, TypeKind::Date);
    return call.kernel(loop<int32_t>([](int32_t date) {
                           return checked_date(int64_t{date} + days_left_in_month(civil_from_days(date)));
                       }),
                       TypeKind::Date);
}

ExprPtr next_day(Call& call) {
    coerce_each(call, {TypeKind::Date, TypeKind::String});
    const auto next = [ansi = call.context.ansi](int32_t date, Text name) -> std::optional<int32_t> {
        for (int weekday = 0; weekday < 7; ++weekday) {
            const Text full = kDayNames[weekday];
            if (!equals_ignore_case(name, name.size() == 2 || name.size() == 3 ? full.substr(0, name.size()) : full))
                continue;
            return checked_date(date + 1 + floor_mod(weekday - weekday_of(date) - 1, 7));
        }
        if (ansi)
            fail("ILLEGAL_DAY_OF_WEEK", "'{}' is not a day of the week. Write it like 'Mo', 'Mon' or 'Monday'.", name);
        return std::nullopt;
    };
    return maybe_null(call.kernel(loop<int32_t, Text>(next), TypeKind::Date));
}

ExprPtr months_between(Call& call) {
    coerce_each(call, {TypeKind::Timestamp, TypeKind::Timestamp, TypeKind::Boolean});
    const auto between = [zone = session_zone(call)](int64_t end, int64_t start, bool round) {
        const CivilDate last = civil_from_days(zone.date_of(end));
        const CivilDate first = civil_from_days(zone.date_of(start));
        const auto months = static_cast<double>((last.year - first.year) * 12 + last.month - first.month);
        if (last.day == first.day || (days_left_in_month(last) == 0 && days_left_in_month(first) == 0)) return months;
        const auto seconds_of_day = [&](int64_t instant) {
            return (instant - zone.start_of(zone.date_of(instant))) / kMicrosPerSecond;
        };
        const int64_t seconds = (last.day - first.day) * kSecondsPerDay + seconds_of_day(end) - seconds_of_day(start);
        const double exact = months + static_cast<double>(seconds) / (31 * kSecondsPerDay);
        return round ? std::floor(exact * 1e8 + 0.5) / 1e8 : exact;
    };
    return call.kernel(loop<int64_t, int64_t, bool>(between), TypeKind::Double);
}

using LastUnit = LastUsed<std::optional<TimeUnit>>;

std::optional<TimeUnit> truncation_unit(Text name) {
    const std::string word = ascii_lower(name);
    if (word == "yyyy" || word == "yy") return TimeUnit::Year;
    if (word == "mon" || word == "mm") return TimeUnit::Month;
    return word == "dd" ? TimeUnit::Day : find_time_unit(word);
}

ExprPtr trunc(Call& call) {
    coerce_each(call, {TypeKind::Date, TypeKind::String});
    const auto truncate = [](LastUnit& last, int32_t date, Text name) {
        const auto unit = last.get(name, truncation_unit);
        return unit >= TimeUnit::Week ? std::optional(checked_date(truncate_date(date, *unit))) : std::nullopt;
    };
    return maybe_null(call.kernel(loop_with<LastUnit, int32_t, Text>(truncate), TypeKind::Date));
}

ExprPtr date_trunc(Call& call) {
    coerce_each(call, {TypeKind::String, TypeKind::Timestamp});
    const auto truncate = [zone = session_zone(call)](LastUnit& last, Text name, int64_t instant) {
        const auto unit = last.get(name, truncation_unit);
        return unit ? std::optional(truncate_timestamp(instant, *unit, zone)) : std::nullopt;
    };
    return maybe_null(call.kernel(loop_with<LastUnit, Text, int64_t>(truncate), TypeKind::Timestamp));
}

/// The last of the instants `origin + n * width` that is not after `instant`.
int64_t bucket_start(int64_t instant, int64_t origin, int64_t width, bool by_months, const TimeZone& zone) {
    const auto boundary = [&](int64_t n) {
        int64_t amount = 0;
        if (__builtin_mul_overflow(n, width, &amount)) TimeZone::fail_overflow();
        return checked_instant(by_months ? add_interval(origin, amount, 0, 0, zone)
                                         : add_day_time(origin, amount, zone));
    };
    const TimeUnit unit = by_months ? TimeUnit::Month : TimeUnit::Microsecond;
    int64_t n = floor_div(units_between(zone.to_local(origin), zone.to_local(instant), unit), width);
    while (boundary(n) > instant) --n;
    while (boundary(n + 1) <= instant) ++n;
    return boundary(n);
}

ExprPtr time_bucket(Call& call) {
    if (!call.type(0).is_ansi_interval()) call.unexpected_type(0, "a day-time or year-month interval");
    if (!call.type(1).is_timestamp() && !call.type(1).is(TypeKind::Null)) call.unexpected_type(1, "a timestamp");
    const TimeZone zone = coerce_timestamp(call, 1);
    const Type type = call.type(1);
    default_argument(call, 2, literal(zone.start_of(0), type, call.context.time_zone));
    if (call.type(2) != type && !call.type(2).is(TypeKind::Null)) call.unexpected_type(2, fmt("\"{}\"", type.to_sql()));
    const Value width = call.constant(0);
    const Value origin = call.constant(2);
    if (width.is_null() || origin.is_null()) return null_literal(type);
    if (width.as_int() <= 0) call.mismatch("VALUE_OUT_OF_RANGE", "the bucket size must be positive");

    const bool by_months = call.type(0).is(TypeKind::YearMonthInterval);
    // Buckets shorter than a day ignore changes of the clocks.
    const TimeZone calendar = by_months || width.as_int() >= kMicrosPerDay ? zone : TimeZone();
    const auto bucket = [=, size = width.as_int(), start = origin.as_int()](int64_t instant) {
        return bucket_start(instant, start, size, by_months, calendar);
    };
    return resolved::kernel(loop<int64_t>(bucket), {call[1]}, type);
}

}  // namespace

Family datetime_arithmetic_family() {
    return {"datetime",
            {
                {"date_add dateadd", "date, days", "The date some days later.", "date_add('2024-02-28', 2)", date_add},
                {"date_sub", "date, days", "The date some days earlier.", "date_sub('2024-03-01', 1)",
                 [](Call& call) { return move_days(call, -1); }},
                {"datediff date_diff", "end, start", "The days from `start` to `end`.",
                 "datediff('2024-03-01', '2024-02-01')", date_diff},
                {"add_months", "date, months", "The same day some months later, or that month's last day.",
                 "add_months('2024-01-31', 1)", bind_add_months},
                {"last_day", "date", "The last day of the date's month.", "last_day('2024-02-10')", last_day},
                {"next_day", "date, weekday", "The first later date on that weekday.", "next_day('2024-02-29', 'Mon')",
                 next_day},
                {"months_between", "end, start[, roundOff = true]",
                 "The months from `start` to `end`, with a fraction of a 31-day month; to 8 places if `roundOff`.",
                 "months_between('2024-03-15', '2024-01-01')", months_between},
                {"timestampadd", "unit, count, timestamp", "The timestamp some units later, from MICROSECOND to YEAR.",
                 "timestampadd(HOUR, 36, TIMESTAMP '2024-02-28 00:00:00')", timestamp_add},
                {"timestampdiff", "unit, start, end", "The whole units from `start` to `end`.",
                 "timestampdiff(MONTH, DATE '2024-01-31', DATE '2024-03-30')", timestamp_diff},
                {"trunc", "date, unit", "The first day of the date's week, month, quarter or year.",
                 "trunc('2024-02-29', 'quarter')", trunc},
                {"date_trunc", "unit, timestamp", "The start of the timestamp's unit, from 'microsecond' to 'year'.",
                 "date_trunc('hour', '2024-02-29 09:30:15')", date_trunc},
                {"time_bucket", "bucketSize, ts[, origin]",
                 "The start of the bucket that holds the timestamp, with buckets counted from `origin` or 1970.",
                 "time_bucket(INTERVAL 10 MINUTES, TIMESTAMP '2024-02-29 09:37:00')", time_bucket},
            }};
}

}  // namespace lochan::functions
