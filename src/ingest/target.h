#pragma once

#include "ingest/inference.h"
#include "table/table.h"

namespace lochan::ingest {

/// The table that a load goes into, which may not exist yet.
class Target {
public:
    /// Fails if the request does not fit the table.
    Target(session::Session& session, const Request& request);

    /// Null for a new table.
    const table::Snapshot* snapshot() const { return snapshot_.get(); }
    /// The columns that files fill: those stated, or else the table's. None if they are still to be inferred.
    const Schema& file_columns() const { return file_columns_; }
    void set_inferred(Schema columns) { file_columns_ = std::move(columns); }

    /// Sets the file's position for each of `file_columns`. Fails where that would lose a column unasked.
    void match_columns(InputFile& file, const Note& note) const;

    std::unique_ptr<table::Transaction> begin() const;

private:
    void check_stated_columns() const;
    void check_table() const;

    session::Session& session_;
    const Request& request_;
    table::TablePtr table_;
    table::SnapshotPtr snapshot_;
    Schema file_columns_;
};

inline constexpr std::string_view kSourceFileColumn = "source_file";
inline constexpr std::string_view kTimestampColumn = "ingestion_timestamp";

}  // namespace lochan::ingest
