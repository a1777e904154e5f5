#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/options.h"
#include "base/types.h"
#include "functions/datetime_pattern.h"

namespace lochan::records {

/// The session's settings on which options fall back.
struct Settings {
    Settings() = default;
    /// `setting` may be empty.
    Settings(std::string_view time_zone, const std::function<std::optional<std::string>(std::string_view)>& setting);

    functions::TimeZone zone;
    std::string corrupt_column = "_corrupt_record";
    bool infers_ntz = false;
    bool prunes_csv_columns = true;
    bool omits_null_json_fields = true;
};

enum class ParseMode : uint8_t { Permissive, DropMalformed, FailFast };

/// The options for reading that CSV and JSON share.
struct ReadOptions {
    ReadOptions(const Options& options, const Settings& settings);

    ParseMode mode = ParseMode::Permissive;
    std::string corrupt_column;
    std::string encoding;
    /// Empty for any of LF, CRLF and CR.
    std::string line_end;
};

/// The position of the column for corrupt records, which must be a STRING, if the schema has it.
std::optional<size_t> find_corrupt_column(const Schema& schema, const std::string& name);

/// Fails as FAILFAST does in `from_csv` and `from_json`.
[[noreturn]] void fail_malformed(std::string_view record, std::string_view reason);
/// Fails as FAILFAST does in a file.
[[noreturn]] void fail_malformed_in_file(std::string_view path, uint64_t line, std::string_view record,
                                         std::string_view reason);

/// A value or a record in a message: in quotes, on one line, and cut if long.
std::string excerpt(std::string_view text);

/// Dates and times as text, under the options dateFormat, timestampFormat, timestampNTZFormat, timeFormat and timeZone.
class TimeFormats {
public:
    TimeFormats(const Options& options, const Settings& settings, functions::DatetimePattern::Use use);

    static bool covers(const Type& type);
    const functions::TimeZone& zone() const { return zone_; }
    bool has_pattern(const Type& type) const { return pattern(type).has_value(); }

    /// By the type's pattern, or else as CAST reads it.
    std::optional<int64_t> parse(std::string_view text, const Type& type) const;
    /// By the type's pattern, or else in ISO 8601 with milliseconds.
    void format(std::string& out, int64_t value, const Type& type) const;

private:
    const std::optional<functions::DatetimePattern>& pattern(const Type& type) const;

    functions::TimeZone zone_;
    bool falls_back_;
    std::optional<functions::DatetimePattern> date_;
    std::optional<functions::DatetimePattern> time_;
    std::optional<functions::DatetimePattern> timestamp_;
    std::optional<functions::DatetimePattern> timestamp_ntz_;
};

}  // namespace lochan::records
