#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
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

/// A text that at least eight readable bytes follow, so that a short number can be read in one step.
struct PaddedText : std::string_view {};

inline uint64_t word_at(const char* text) {
    static_assert(std::endian::native == std::endian::little);
    uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    return word;
}

inline constexpr uint64_t kEachByte = 0x0101010101010101;

/// The top bit of the first byte that is over 9, and perhaps of later ones.
inline uint64_t non_digits(uint64_t digits) { return (digits | (digits + 0x76 * kEachByte)) & 0x80 * kEachByte; }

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

[[gnu::always_inline]] inline bool parse_number(PaddedText text, int64_t& unscaled, size_t& scale) {
    const size_t sign = *text.data() == '-' ? 1 : 0;
    const size_t size = text.size() - sign;
    if (size - 1 >= 8) return parse_number(std::string_view(text), unscaled, scale);
    // The last digit is in the top byte.
    uint64_t digits = (word_at(text.data() + sign) ^ '0' * kEachByte) << (64 - 8 * size);
    scale = 0;
    if (const uint64_t others = non_digits(digits); others != 0) {
        const int point = std::countr_zero(others) - 7;
        scale = 7 - point / 8;
        const bool is_point = (digits >> point & 0xFF) == ('.' ^ '0') && (others & (others - 1)) == 0;
        if (!is_point || scale == 0 || scale == size - 1) return false;
        const uint64_t before = (uint64_t{1} << point) - 1;
        digits = (digits & before) << 8 | (digits & ~before << 8);
    }
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    const auto value = static_cast<int64_t>((digits * 10000 + (digits >> 32)) & 0xFFFFFFFF);
    unscaled = sign != 0 ? -value : value;
    return true;
}

template <class Text>
[[gnu::always_inline]] inline bool parse_integer(Text text, int64_t& value) {
    size_t scale = 0;
    return parse_number(text, value, scale) && scale == 0;
}

/// Only values that need no rounding, and that have at most 18 digits at this scale.
template <class Text>
[[gnu::always_inline]] inline bool parse_decimal(Text text, size_t precision, size_t scale, int64_t& unscaled) {
    size_t written_scale = 0;
    if (!parse_number(text, unscaled, written_scale) || written_scale > scale || scale > kMaxDigits) return false;
    const size_t shift = scale - written_scale;
    const int64_t limit = kPowersOfTen[(precision < kMaxDigits ? precision : kMaxDigits) - shift];
    if (unscaled >= limit || unscaled <= -limit) return false;
    unscaled *= kPowersOfTen[shift];
    return true;
}

/// Exact, because both operands of the division are.
template <class Text>
[[gnu::always_inline]] inline bool parse_double(Text text, double& value) {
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
[[gnu::always_inline]] inline bool parse_date(std::string_view text, int64_t& days) {
    if (text.size() != 10) return false;
    const uint64_t digits = word_at(&text.front()) ^ word_at("0000-00-");
    if (non_digits(digits) != 0 || (digits & 0xFF0000FF00000000) != 0) return false;
    // Each byte becomes the number that it spells with the next.
    const uint64_t pairs = digits * 10 + (digits >> 8);
    const unsigned year = (pairs & 0xFF) * 100 + (pairs >> 16 & 0xFF);
    const unsigned month = pairs >> 40 & 0xFF;
    const unsigned day = two_digits(text, 8);
    if (const unsigned listed = year - kFirstListedYear; listed < kListedYears) [[likely]] {
        if (month - 1 >= 12) return false;
        const int32_t* start = &kMonthStarts[listed * 12 + month - 1];
        days = start[0] + int64_t{day} - 1;
        return day >= 1 && days < start[1];
    }
    const functions::CivilDate date{year, static_cast<int>(month), static_cast<int>(day)};
    if (!functions::is_valid_date(date)) return false;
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
