#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "csv/tokenizer.h"
#include "functions/time_zone.h"
#include "records/output.h"

namespace lochan::csv {

/// How the text of one column spells its values. A field that is empty and not in quotes is always NULL.
struct Spelling {
    /// Nothing for text that is not a value; it may give NULL. Not set for a column that takes its text as it is.
    std::function<std::optional<Value>(std::string_view text)> parse;
    /// Whether `-12.5` and `2026-01-31 10:00:00` mean what they seem to, so that `parse` need not be asked.
    bool has_plain_values = true;
    std::string null_text;
    /// What `""` stands for.
    std::string empty_text;

    /// The slow way to a value, for one cell.
    std::optional<Value> read(const Cell& cell) const;
};

struct Column {
    std::string name;
    Type type;
    /// Among a record's fields.
    size_t position = 0;
    /// Among a chunk's columns. Without it the values are only checked.
    std::optional<size_t> output;
    Spelling spelling;
    /// Whether NULL makes a record bad.
    bool is_required = false;
};

/// All that it takes to turn a file's records into chunks.
struct Layout {
    Dialect dialect;
    records::Output output;
    std::vector<Column> columns;
    /// A record with another number of fields is bad, except that a standard dialect ignores blank ones beyond it.
    std::optional<size_t> width;
    /// Whether a bad record still gives a row, with NULL for what is missing or unreadable.
    bool keeps_bad_records = false;
    /// The column that takes a bad record's text.
    std::optional<size_t> corrupt_output;
    /// For timestamps without a zone.
    functions::TimeZone zone;
    /// Whether bytes that are not UTF-8 are an error, rather than U+FFFD.
    bool requires_utf8 = false;
};

struct BadRecord {
    /// Its first physical line.
    uint64_t line = 0;
    std::string raw;
    std::string reason;
};

/// One block's records. Lines count from the block's start.
struct Converted {
    std::vector<engine::Chunk> chunks;
    std::vector<BadRecord> bad;
    uint64_t records = 0;
    /// The first record with faulty quotes that the dialect read anyway.
    QuoteFault tolerated_fault = QuoteFault::None;
    uint64_t tolerated_line = 0;
};

Converted convert(const Layout& layout, Tokenizer& tokenizer);

/// Why a record's quotes or number of fields make it bad; nothing if they do not.
std::optional<std::string> fault_in_shape(const Dialect& dialect, std::optional<size_t> width, const Batch& batch,
                                          const Record& record);

}  // namespace lochan::csv
