#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"
#include "base/value.h"
#include "functions/decimal.h"

namespace lochan::functions {

/// A format of `to_number` and `to_char`, such as "S$999,990.00".
class NumberFormat {
public:
    /// Fails with INVALID_FORMAT.
    explicit NumberFormat(std::string_view format);

    /// The decimal that holds every number of this format.
    Type type() const { return Type::decimal(whole_digits_ + fraction_digits_, fraction_digits_); }

    /// Unscaled; nothing if the text does not fit the format.
    std::optional<Int128> parse(std::string_view text) const;
    /// Digits that do not fit show as '#'.
    std::string format(Decimal number) const;

private:
    /// A run of digits between separators. If it starts with 0, all its digits must be there.
    struct Group {
        int size;
        bool padded;
    };

    bool fits_groups(std::string_view digits_and_commas) const;

    /// The format in a normal form: '9' is all the whole digits, 'M' is MI, and '<' and '>' are PR.
    std::string tokens_;
    std::vector<Group> groups_;
    int whole_digits_ = 0;
    int fraction_digits_ = 0;
};

/// As `java.text.DecimalFormat` in English, for patterns such as "#,##0.00;(#,##0.00)".
class JavaNumberPattern {
public:
    explicit JavaNumberPattern(std::string_view pattern);
    /// With thousands separators and exactly this many decimal places.
    explicit JavaNumberPattern(int places)
        : group_size_(3), min_whole_(1), min_fraction_(places), max_fraction_(places) {}

    std::string format(Decimal number) const;
    std::string format(double number) const;

private:
    struct Affixes {
        std::string prefix;
        std::string suffix;
    };

    /// Reads one side of the semicolon, and returns its digits.
    std::string read_affixes(std::string_view& pattern, Affixes& affixes);
    std::string lay_out(std::string_view plain, bool negative) const;

    Affixes positive_;
    Affixes negative_{"-", ""};
    int group_size_ = 0;
    int min_whole_ = 0;
    int min_fraction_ = 0;
    int max_fraction_ = 0;
    bool always_point_ = false;
    bool percent_ = false;
};

}  // namespace lochan::functions
