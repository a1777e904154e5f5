#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "functions/java_digits.h"
#include "functions/number_format.h"
#include "functions/to_text.h"

namespace lochan::functions {
namespace {

constexpr std::string_view kNumberMarks = "#0,.";

/// The digits of a positive double, without an exponent.
std::string plain_digits(double value) {
    const auto [digits, scale] = java_digits(value);
    std::string plain;
    append_decimal(plain, digits, std::max(scale, 0));
    return plain + std::string(std::max(-scale, 0), '0');
}

}  // namespace

JavaNumberPattern::JavaNumberPattern(std::string_view pattern) {
    const std::string whole_pattern(pattern);
    const std::string digits = read_affixes(pattern, positive_);
    negative_ = {"-" + positive_.prefix, positive_.suffix};
    if (!pattern.empty()) {
        Affixes own;
        read_affixes(pattern, own);
        if (own.prefix != positive_.prefix || own.suffix != positive_.suffix) negative_ = own;
    }

    const size_t point = std::min(digits.find('.'), digits.size());
    const std::string_view whole = std::string_view(digits).substr(0, point);
    const std::string_view fraction = std::string_view(digits).substr(std::min(point + 1, digits.size()));
    const bool malformed = whole.ends_with(',') || fraction.find_first_of(".,") != std::string_view::npos ||
                           whole.find('#', whole.find('0')) != std::string_view::npos ||
                           fraction.find('0', fraction.find('#')) != std::string_view::npos;
    if (malformed)
        fail("INVALID_FORMAT.UNEXPECTED_TOKEN", "'{}' is not a valid number pattern. Write one like '#,##0.0#'.",
             whole_pattern);

    if (const size_t comma = whole.rfind(','); comma != std::string_view::npos)
        group_size_ = static_cast<int>(whole.size() - comma - 1);
    min_whole_ = static_cast<int>(std::ranges::count(whole, '0'));
    min_fraction_ = static_cast<int>(std::ranges::count(fraction, '0'));
    max_fraction_ = static_cast<int>(fraction.size());
    always_point_ = point < digits.size() && (whole.empty() || fraction.empty());
    // Java reads "#.##" as "0.##", and ".##" as ".0#".
    if (point < digits.size() && digits.find('0') == std::string::npos)
        (whole.empty() ? min_fraction_ : min_whole_) = 1;
}

std::string JavaNumberPattern::read_affixes(std::string_view& pattern, Affixes& affixes) {
    std::string digits;
    bool quoted = false;
    while (!pattern.empty()) {
        const char c = pattern[0];
        if (!quoted && (pattern.starts_with("\u2030") || pattern.starts_with("\u00A4") ||
                        (c == 'E' && !digits.empty() && affixes.suffix.empty()))) {
            refuse("exponents, per mille and currency signs in the pattern of format_number");
        }
        pattern.remove_prefix(1);
        std::string& affix = digits.empty() ? affixes.prefix : affixes.suffix;
        if (c == '\'' && pattern.starts_with('\'')) {
            pattern.remove_prefix(1);
            affix += c;
        } else if (c == '\'') {
            quoted = !quoted;
        } else if (!quoted && c == ';') {
            break;
        } else if (!quoted && kNumberMarks.find(c) != std::string_view::npos) {
            digits += c;
        } else {
            percent_ = percent_ || (!quoted && c == '%');
            affix += c;
        }
    }
    return digits;
}

std::string JavaNumberPattern::lay_out(std::string_view plain, bool negative) const {
    const size_t point = std::min(plain.find('.'), plain.size());
    std::string whole(plain.substr(0, point));
    std::string fraction(plain.substr(std::min(point + 1, plain.size())));
    whole.erase(0, whole.find_first_not_of('0'));
    fraction.resize(std::max<size_t>(fraction.find_last_not_of('0') + 1, min_fraction_), '0');
    const size_t min_whole = std::max(min_whole_, fraction.empty() ? 1 : 0);
    if (whole.size() < min_whole) whole.insert(0, min_whole - whole.size(), '0');
    for (auto at = static_cast<int64_t>(whole.size()) - group_size_; group_size_ > 0 && at > 0; at -= group_size_)
        whole.insert(at, 1, ',');

    const Affixes& affixes = negative ? negative_ : positive_;
    return affixes.prefix + whole + (always_point_ || !fraction.empty() ? "." : "") + fraction + affixes.suffix;
}

std::string JavaNumberPattern::format(Decimal number) const {
    const int scale = number.scale - (percent_ ? 2 : 0);
    const int kept = std::min(scale, max_fraction_);
    const Int128 size = number.unscaled < 0 ? -number.unscaled : number.unscaled;
    std::string plain;
    append_decimal(plain, drop_digits(size, scale - kept, Rounding::HalfEven), std::max(kept, 0));
    return lay_out(plain + std::string(std::max(-kept, 0), '0'), number.unscaled < 0);
}

std::string JavaNumberPattern::format(double number) const {
    if (std::isnan(number)) return "NaN";
    const double size = std::abs(number) * (percent_ ? 100 : 1);
    const Affixes& affixes = std::signbit(number) ? negative_ : positive_;
    if (std::isinf(size)) return affixes.prefix + "\u221E" + affixes.suffix;
    const std::string plain = plain_digits(size);
    const size_t point = plain.find('.');
    const bool rounds = point != std::string::npos && std::cmp_greater(plain.size() - point - 1, max_fraction_);
    return lay_out(rounds ? fmt("{:.{}f}", size, max_fraction_) : plain, std::signbit(number));
}

}  // namespace lochan::functions
