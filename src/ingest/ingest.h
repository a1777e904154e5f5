#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"
#include "base/value.h"

namespace lochan::session {
class Session;
}

namespace lochan::ingest {

enum class DateOrder : uint8_t { DayFirst, MonthFirst };

/// What the user says of the files. What is left out is found from each file, or asked for if it cannot be.
struct FileFlags {
    std::string encoding = "UTF-8";
    std::optional<std::string> delimiter;
    /// The lines above the header, or above the first record if there is no header.
    std::optional<uint64_t> skip_lines;
    std::optional<bool> has_header;
    std::optional<char> decimal_mark;
    std::optional<DateOrder> date_order;
    /// Whether spaces around text that is not in quotes are dropped.
    bool trims = false;
};

struct Request {
    /// Files, folders or globs.
    std::vector<std::string> paths;
    Name table;
    /// Of a new table; the session's default if absent.
    std::optional<std::string> format;
    std::optional<Schema> schema;
    FileFlags flags;
    /// Gives a new table the columns `source_file` and `ingestion_timestamp`.
    bool adds_metadata = false;
    /// Appends a file whole if it has changed since it was loaded.
    bool force = false;
    /// Appends every file whole, whatever was loaded before.
    bool reload = false;
};

/// Each may be empty.
struct Listener {
    /// What was decided about a file, and why.
    std::function<void(const std::string& note)> note;
    std::function<void(const Schema& schema)> inferred;
    std::function<void(std::string_view step, uint64_t done_bytes, uint64_t total_bytes)> progress;
};

struct Counts {
    uint64_t read = 0;
    uint64_t loaded = 0;
    uint64_t quarantined = 0;
};

/// The name of a table's quarantine.
Name quarantine_name(Name table);

/// Loads the records of CSV files that the table does not have yet: all of them, or none if it throws. Each goes to the
/// table or to its quarantine exactly once, however often a load is killed and tried again.
Counts ingest(session::Session& session, const Request& request, const Listener& listener = {});

/// What a load would do with its first records.
struct Preview {
    struct Reject {
        uint64_t line = 0;
        std::string raw;
        std::string reason;
    };

    Schema schema;
    /// The first few of each.
    std::vector<Row> rows;
    std::vector<Reject> rejects;
    /// Of the first file.
    std::string delimiter;
    Counts counts;
    /// Whether `counts` covers every record.
    bool is_whole = true;
};

/// Decides all that `ingest` would, fails where it would, and writes nothing.
Preview preview(session::Session& session, const Request& request, const Listener& listener = {});

}  // namespace lochan::ingest
