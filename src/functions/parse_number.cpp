#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "functions/decimal.h"
#include "functions/parse_text.h"
#include "functions/scanner.h"

namespace lochan::functions {
namespace {

template <class Float>
std::optional<Float> parse_special_float(std::string_view text) {
    Scanner in(text);
    const int sign = in.take_sign();
    if (equals_ignore_case(text, "nan") || in.rest() == "NaN") return std::numeric_limits<Float>::quiet_NaN();
    if (!equals_ignore_case(in.rest(), "inf") && !equals_ignore_case(in.rest(), "infinity")) return std::nullopt;
    return sign * std::numeric_limits<Float>::infinity();
}

template <class Float>
std::optional<Float> parse_floating(std::string_view text) {
    text = trim_blanks(text);
    Scanner in(text);
    const int sign = in.take_sign();
    if (!is_digit(in.peek()) && in.peek() != '.') return parse_special_float<Float>(text);

    std::string_view digits = in.rest();
    if (const char suffix = digits.back() | 0x20; suffix == 'd' || suffix == 'f') digits.remove_suffix(1);
    const char* begin = digits.data();
    const char* end = begin + digits.size();
    Float value = 0;
    // A number out of range reads as infinity or zero, as in Java.
    const auto result = fast_float::from_chars(begin, end, value);
    if (result.ptr == end && result.ec != std::errc::invalid_argument) return sign * value;

    if (!in.take_word("0x") || digits.find_first_of("pP") == std::string_view::npos) return std::nullopt;
    const std::string hexadecimal(digits);
    char* stop = nullptr;
    value = static_cast<Float>(std::strtold(hexadecimal.c_str(), &stop));
    return stop == hexadecimal.data() + hexadecimal.size() ? std::optional(sign * value) : std::nullopt;
}

struct DecimalText {
    int sign;
    std::string_view whole;
    std::string_view fraction;
    int64_t exponent = 0;
};

std::optional<DecimalText> split_decimal(std::string_view text) {
    Scanner in(trim_blanks(text));
    DecimalText parts{.sign = in.take_sign(), .whole = in.take_digits()};
    if (in.take('.')) parts.fraction = in.take_digits();
    if (parts.whole.empty() && parts.fraction.empty()) return std::nullopt;
    if (in.take('e') || in.take('E')) {
        const int sign = in.take_sign();
        const auto exponent = in.take_number(1, 18);
        if (!exponent || *exponent > INT32_MAX / 2) return std::nullopt;
        parts.exponent = sign * *exponent;
    }
    return in.at_end() ? std::optional(parts) : std::nullopt;
}

}  // namespace

std::string_view trim_blanks(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::optional<bool> parse_boolean(std::string_view text) {
    text = trim_blanks(text);
    const auto is_text = [text](std::string_view word) { return equals_ignore_case(text, word); };
    if (std::ranges::any_of(std::array{"true", "t", "yes", "y", "1"}, is_text)) return true;
    if (std::ranges::any_of(std::array{"false", "f", "no", "n", "0"}, is_text)) return false;
    return std::nullopt;
}

std::optional<int64_t> parse_integer(std::string_view text, bool allow_fraction) {
    Scanner in(trim_blanks(text));
    const int sign = in.take_sign();
    if (in.at_end()) return std::nullopt;
    int64_t value = *in.take_number(0, 18) * sign;
    for (const char digit : in.take_digits()) {
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, sign * (digit - '0'), &value)) {
            return std::nullopt;
        }
    }
    if (allow_fraction && in.take('.')) in.take_digits();
    return in.at_end() ? std::optional(value) : std::nullopt;
}

std::optional<std::string> parse_hex(std::string_view text) {
    const std::string digits = std::string(text.size() % 2, '0') + std::string(text);
    std::string bytes;
    for (const char* pair = digits.data(); pair != digits.data() + digits.size(); pair += 2) {
        uint8_t byte = 0;
        if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

std::optional<double> parse_double(std::string_view text) { return parse_floating<double>(text); }

std::optional<float> parse_float(std::string_view text) { return parse_floating<float>(text); }

std::optional<Int128> parse_decimal(std::string_view text, int precision, int scale) {
    const auto parts = split_decimal(text);
    if (!parts) return std::nullopt;
    const auto whole = static_cast<int64_t>(parts->whole.size());
    const int64_t given = whole + static_cast<int64_t>(parts->fraction.size());
    const auto digit = [&](int64_t i) { return (i < whole ? parts->whole[i] : parts->fraction[i - whole]) - '0'; };

    const int64_t wanted = whole + parts->exponent + scale;
    const int64_t kept = std::min(wanted, given);
    int64_t head = 0;
    int64_t i = 0;
    for (; i < std::min<int64_t>(kept, 18); ++i) head = head * 10 + digit(i);
    Int128 value = head;
    for (; i < kept; ++i) {
        if (value >= kPowersOfTen[kMaxDecimalPrecision - 1]) return std::nullopt;
        value = value * 10 + digit(i);
    }
    if (wanted >= 0 && wanted < given && digit(wanted) >= 5) ++value;
    if (value == 0) return 0;

    const int64_t zeros = wanted - kept;
    if (zeros > precision || value >= kPowersOfTen[precision - zeros]) return std::nullopt;
    value *= kPowersOfTen[zeros];
    return parts->sign < 0 ? -value : value;
}

std::optional<DecimalShape> parse_decimal_shape(std::string_view text) {
    const auto parts = split_decimal(text);
    if (!parts) return std::nullopt;
    const auto significant = [](std::string_view digits) {
        return digits.size() - std::min(digits.find_first_not_of('0'), digits.size());
    };
    const size_t whole = significant(parts->whole);
    const size_t precision = whole > 0 ? whole + parts->fraction.size() : significant(parts->fraction);
    return DecimalShape{std::max(1, static_cast<int>(precision)),
                        static_cast<int>(static_cast<int64_t>(parts->fraction.size()) - parts->exponent)};
}

}  // namespace lochan::functions
