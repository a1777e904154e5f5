#pragma once

#include "json/document.h"
#include "records/options.h"

namespace lochan::json {

/// Spark's options for reading JSON.
struct SparkOptions : records::ReadOptions {
    SparkOptions(const Options& options, const records::Settings& settings);

    Leniency leniency;
    records::TimeFormats times;
    /// Whether a file is one value, rather than one value a line.
    bool multi_line;
    bool primitives_as_string;
    bool prefers_decimal;
    bool drops_all_null_fields;
    bool infers_timestamp;
    bool infers_ntz;
    /// Whether a STRING column takes a number, array or object as it was written, rather than printed afresh.
    bool keeps_source_text = false;
};

}  // namespace lochan::json
