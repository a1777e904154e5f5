#pragma once

#include "session/execution.h"

/// Tables as the leaves of plans.
namespace lochan::session {

/// All of a version, with the files chosen anew for each query's filters. With a `log`, the choice is noted there.
/// Without one it is an old version, whose files are checked before they are read.
resolved::PlanPtr scan_table(const OpenTable& table, std::shared_ptr<ReadLog> log);

/// Chosen files, for a statement that changes them.
struct FileScan {
    /// The table's columns, with those below among its hidden ones.
    resolved::PlanPtr plan;
    /// The index in the chosen files, and the row's position in its file.
    resolved::ExprPtr file;
    resolved::ExprPtr position;
    /// Null unless the table tracks rows.
    resolved::ExprPtr row_id;
    resolved::ExprPtr row_version;
};
FileScan scan_files(const table::SnapshotPtr& snapshot, table::Files files, const Name& qualifier = {});

/// What a scan of a table reads, for an engine that reads the files itself.
struct TableRead {
    table::SnapshotPtr snapshot;
    table::Files files;
};
/// Nothing if the source is not a table. After its location columns, its hidden ones are those of FileScan, in order.
std::optional<TableRead> table_read(const resolved::DataSource& source, const resolved::ScanRequest& request);

/// Any relation of the engine's, with columns c0, c1 ...
resolved::PlanPtr scan_relation(Schema schema, std::string description, std::function<std::string(engine::Query&)> sql,
                                const Name& qualifier = {});

/// The hidden columns of a table that tell where a row is, such as `_metadata` or `_file`.
struct LocationColumn {
    Field field;
    /// `row_id` and `row_version` are NULL without `needs_lineage`.
    std::function<Value(const table::DataFile& file, const Value& position, const Value& row_id,
                        const Value& row_version)>
        value;
    bool needs_lineage = false;
};
std::vector<LocationColumn> location_columns(const table::Snapshot& snapshot);

}  // namespace lochan::session
