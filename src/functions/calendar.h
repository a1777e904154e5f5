#pragma once

#include <cstdint>
#include <optional>

/// The proleptic Gregorian calendar. Days and microseconds count from 1970-01-01.
namespace lochan::functions {

inline constexpr int64_t kMicrosPerMilli = 1'000;
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr int64_t kSecondsPerDay = 86'400;

/// Division that rounds down, and its remainder, for a positive divisor.
constexpr int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr int64_t floor_mod(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

struct CivilDate {
    int64_t year = 1970;
    int month = 1;
    int day = 1;
};

constexpr bool is_leap_year(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

constexpr int days_in_month(int64_t year, int month) {
    if (month == 2) return is_leap_year(year) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

constexpr bool is_valid_date(CivilDate date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= days_in_month(date.year, date.month);
}

// Both conversions count years from March, so that a leap day ends its year, in cycles of 400 years.
inline constexpr int64_t kDaysPerCycle = 146'097;
inline constexpr int64_t kDaysFromYearZeroToEpoch = 719'468;

constexpr int64_t days_from_civil(CivilDate date) {
    const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
    const int64_t year_of_cycle = floor_mod(year, 400);
    const int64_t day_of_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    const int64_t day_of_cycle = year_of_cycle * 365 + year_of_cycle / 4 - year_of_cycle / 100 + day_of_year;
    return floor_div(year, 400) * kDaysPerCycle + day_of_cycle - kDaysFromYearZeroToEpoch;
}

constexpr CivilDate civil_from_days(int64_t days) {
    const int64_t cycle = floor_div(days + kDaysFromYearZeroToEpoch, kDaysPerCycle);
    const int64_t day_of_cycle = floor_mod(days + kDaysFromYearZeroToEpoch, kDaysPerCycle);
    const int64_t year_of_cycle =
        (day_of_cycle - day_of_cycle / 1460 + day_of_cycle / 36'524 - day_of_cycle / (kDaysPerCycle - 1)) / 365;
    const int64_t day_of_year = day_of_cycle - (365 * year_of_cycle + year_of_cycle / 4 - year_of_cycle / 100);
    const int months_from_march = static_cast<int>((5 * day_of_year + 2) / 153);
    const int month = (months_from_march + 2) % 12 + 1;
    return {cycle * 400 + year_of_cycle + (month <= 2 ? 1 : 0), month,
            static_cast<int>(day_of_year - (153 * months_from_march + 2) / 5 + 1)};
}

/// 0 for Monday to 6 for Sunday.
constexpr int weekday_of(int64_t days) { return static_cast<int>(floor_mod(days + 3, 7)); }

/// The same day of a later month, or that month's last day.
constexpr int64_t add_months(int64_t days, int64_t months) {
    const CivilDate date = civil_from_days(days);
    const int64_t total = date.year * 12 + date.month - 1 + months;
    const int64_t year = floor_div(total, 12);
    const int month = static_cast<int>(floor_mod(total, 12)) + 1;
    const int last = days_in_month(year, month);
    return days_from_civil({year, month, date.day < last ? date.day : last});
}

/// Keeps `precision` digits of the second's fraction.
constexpr int64_t truncate_time(int64_t micros_of_day, int precision) {
    int64_t step = kMicrosPerSecond;
    for (int digit = 0; digit < precision; ++digit) step /= 10;
    return micros_of_day - micros_of_day % step;
}

/// A time of day on a date; nothing if that is beyond a timestamp's range.
constexpr std::optional<int64_t> micros_from_days(int64_t days, int64_t micros_of_day = 0) {
    const __int128 micros = static_cast<__int128>(days) * kMicrosPerDay + micros_of_day;
    if (micros != static_cast<int64_t>(micros)) return std::nullopt;
    return static_cast<int64_t>(micros);
}

}  // namespace lochan::functions
