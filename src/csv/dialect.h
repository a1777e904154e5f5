#pragma once

#include <cstdint>
#include <string>

namespace lochan::csv {

/// What to do when a quote inside a quoted field is neither escaped nor the field's end.
enum class StrayQuote : uint8_t {
    /// The record is bad. If the field spans lines, only the record's first line is, and reading goes on after that.
    RejectRecord,
    /// The rest are Spark's `unescapedQuoteHandling`.
    StopAtDelimiter,
    StopAtClosingQuote,
};

/// How text divides into records and fields. The defaults are those of RFC 4180. A character that is '\0' is not used.
struct Dialect {
    std::string delimiter = ",";
    char quote = '"';
    char escape = '"';
    /// A line that starts with this is skipped.
    char comment = '\0';
    /// If not set, a line ends in LF, CRLF or CR.
    char line_end = '\0';
    /// Whether a quoted field may hold line breaks.
    bool multi_line = true;
    bool crlf_in_quotes_is_lf = false;
    /// Whether white space outside quotes is dropped.
    bool trim_leading = false;
    bool trim_trailing = false;
    StrayQuote stray_quote = StrayQuote::RejectRecord;

    /// A standard dialect also skips rows in which every field is blank.
    bool is_standard() const { return stray_quote == StrayQuote::RejectRecord; }
};

}  // namespace lochan::csv
