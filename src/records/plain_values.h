#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "functions/calendar.h"

/// Parsers for the plainest spelling of each type, which covers nearly all values in real files. Each returns false for
/// any other text, valid or not; the caller then asks a complete parser.
namespace lochan::records::plain {

inline constexpr size_t kMaxDigits = 18;
inline constexpr auto kPowersOfTen = [] {
    std::array<int64_t, kMaxDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
}();

inline unsigned digit_of(char c) { return static_cast<unsigned char>(c) - unsigned{'0'}; }

/// `-12.50` as -1250 with scale 2.
inline bool parse_number(std::string_view text, int64_t& unscaled, size_t& scale) {
    const char* at = text.data();
    const char* const end = at + text.size();
    const bool negative = at != end && *at == '-';
    at += negative ? 1 : 0;
    if (at == end || static_cast<size_t>(end - at) > kMaxDigits || digit_of(*at) > 9) return false;
    int64_t value = 0;
    for (; at != end && digit_of(*at) <= 9; ++at) value = value * 10 + digit_of(*at);
    scale = 0;
    if (at != end) {
        if (*at != '.' || at + 1 == end) return false;
        ++at;
        scale = end - at;
        for (; at != end; ++at) {
            if (digit_of(*at) > 9) return false;
            value = value * 10 + digit_of(*at);
        }
    }
    unscaled = negative ? -value : value;
    return true;
}

inline bool parse_integer(std::string_view text, int64_t& value) {
    size_t scale = 0;
    return parse_number(text, value, scale) && scale == 0;
}

/// Only values that need no rounding, and that have at most 18 digits at this scale.
inline bool parse_decimal(std::string_view text, size_t precision, size_t scale, int64_t& unscaled) {
    size_t written_scale = 0;
    if (!parse_number(text, unscaled, written_scale) || written_scale > scale || scale > kMaxDigits) return false;
    const size_t shift = scale - written_scale;
    const int64_t limit = kPowersOfTen[(precision < kMaxDigits ? precision : kMaxDigits) - shift];
    if (unscaled >= limit || unscaled <= -limit) return false;
    unscaled *= kPowersOfTen[shift];
    return true;
}

/// Exact, because both operands of the division are.
inline bool parse_double(std::string_view text, double& value) {
    constexpr int64_t kExact = int64_t{1} << 53;
    int64_t unscaled = 0;
    size_t scale = 0;
    if (!parse_number(text, unscaled, scale) || unscaled > kExact || unscaled < -kExact) return false;
    value = unscaled == 0 && text[0] == '-' ? -0.0
                                            : static_cast<double>(unscaled) / static_cast<double>(kPowersOfTen[scale]);
    return true;
}

/// The number that two digits spell, or one that is too large for any field of a date or time.
inline unsigned two_digits(std::string_view text, size_t at) {
    const unsigned tens = digit_of(text[at]);
    const unsigned ones = digit_of(text[at + 1]);
    return tens > 9 || ones > 9 ? 100 : tens * 10 + ones;
}

/// The first day of each month of the usual years, which spares the calendar's divisions.
inline constexpr unsigned kFirstListedYear = 1900;
inline constexpr unsigned kListedYears = 200;
inline constexpr auto kMonthStarts = [] {
    std::array<int32_t, kListedYears * 12 + 1> starts{};
    for (unsigned i = 0; i < starts.size(); ++i) {
        const functions::CivilDate first{kFirstListedYear + i / 12, static_cast<int>(i % 12 + 1), 1};
        starts[i] = static_cast<int32_t>(functions::days_from_civil(first));
    }
    return starts;
}();

/// `2026-01-31`, as days since 1970.
inline bool parse_date(std::string_view text, int64_t& days) {
    if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
    const unsigned century = two_digits(text, 0);
    const unsigned year = two_digits(text, 2);
    const unsigned month = two_digits(text, 5);
    const unsigned day = two_digits(text, 8);
    if (const unsigned listed = century * 100 + year - kFirstListedYear; listed < kListedYears && year <= 99) {
        if (month - 1 >= 12) return false;
        const int32_t* start = &kMonthStarts[listed * 12 + month - 1];
        days = start[0] + int64_t{day} - 1;
        return day >= 1 && days < start[1];
    }
    const functions::CivilDate date{century * 100 + year, static_cast<int>(month), static_cast<int>(day)};
    if (century > 99 || year > 99 || !functions::is_valid_date(date)) return false;
    days = functions::days_from_civil(date);
    return true;
}

/// `2026-01-31 23:59:59`, with a space or a T and up to six decimals, as microseconds since 1970 on the same clock.
inline bool parse_local_time(std::string_view text, int64_t& micros) {
    constexpr size_t kWhole = 19;
    constexpr size_t kDecimals = 6;
    int64_t days = 0;
    if (text.size() < kWhole || (text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':' ||
        !parse_date(text.substr(0, 10), days)) {
        return false;
    }
    const unsigned hour = two_digits(text, 11);
    const unsigned minute = two_digits(text, 14);
    const unsigned second = two_digits(text, 17);
    if (hour > 23 || minute > 59 || second > 59) return false;
    int64_t fraction = 0;
    if (text.size() > kWhole) {
        const std::string_view digits = text.substr(kWhole + 1);
        if (text[kWhole] != '.' || digits.size() > kDecimals || digits.starts_with('-') ||
            !parse_integer(digits, fraction)) {
            return false;
        }
        fraction *= kPowersOfTen[kDecimals - digits.size()];
    }
    micros = (days * 86400 + hour * 3600 + minute * 60 + second) * 1'000'000 + fraction;
    return true;
}

}  // namespace lochan::records::plain
