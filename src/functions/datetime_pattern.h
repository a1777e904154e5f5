#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "functions/time_zone.h"

namespace lochan::functions {

/// One of Spark's datetime patterns, such as "yyyy-MM-dd'T'HH:mm[:ss]", compiled. Cheap to copy, safe to share between
/// threads. Names of months and days are English.
class DatetimePattern {
public:
    enum class Use : uint8_t { Format, Parse };

    /// Fails with Spark's class for a pattern that it rejects for this use.
    DatetimePattern(std::string_view pattern, Use use);
    /// As Spark read it before 3.0, and does with spark.sql.legacy.timeParserPolicy set to LEGACY: numbers of any
    /// width, text after the end ignored, S for whole milliseconds, and the week-based letters.
    static DatetimePattern legacy(std::string_view pattern, Use use);

    /// Append to `out`. Those without a zone fail if the pattern shows one.
    void format_timestamp(std::string& out, int64_t instant, const TimeZone& zone) const;
    void format_timestamp_ntz(std::string& out, int64_t local) const;
    void format_date(std::string& out, int64_t days) const;
    void format_time(std::string& out, int64_t micros_of_day) const;

    /// Nothing unless the whole text fits and is a real date. Missing fields are those of 1970-01-01 00:00:00; a zone
    /// in the text overrides `zone`.
    std::optional<int64_t> parse_timestamp(std::string_view text, const TimeZone& zone) const;
    /// A zone in the text is ignored, or with `allow_zone` false makes it invalid.
    std::optional<int64_t> parse_timestamp_ntz(std::string_view text, bool allow_zone = true) const;
    std::optional<int32_t> parse_date(std::string_view text) const;
    std::optional<int64_t> parse_time(std::string_view text) const;

    struct Compiled;

private:
    explicit DatetimePattern(Compiled compiled);

    std::shared_ptr<const Compiled> compiled_;
};

}  // namespace lochan::functions
