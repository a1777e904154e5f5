#pragma once

#include "csv/convert.h"
#include "records/options.h"

namespace lochan::csv {

enum class Defaults : uint8_t {
    Spark,
    /// RFC 4180, with a header and inferred types.
    Standard,
};

/// Spark's options for reading CSV.
struct SparkOptions : records::ReadOptions {
    SparkOptions(const Options& options, const records::Settings& settings, Defaults defaults = Defaults::Spark);

    /// Fails for a type that CSV cannot hold.
    Spelling spelling_of(const Field& field) const;
    std::optional<double> parse_double(std::string_view text) const;

    Dialect dialect;
    records::TimeFormats times;
    bool header;
    bool infers_schema;
    bool enforces_schema;
    bool prefers_date;
    bool infers_ntz;
    /// Whether a query that leaves out columns accepts any number of fields.
    bool prunes_columns;
    std::string null_text;
    std::string empty_text;
    std::string nan_text;
    std::string infinity_text;
    std::string negative_infinity_text;
};

/// The option "sep" or "delimiter", with its backslash escapes read.
std::string delimiter_option(const Options& options);
/// '\0' if the option is set to nothing.
char character_option(const Options& options, std::string_view key, char otherwise);

void require_flat_type(const Field& field);

}  // namespace lochan::csv
