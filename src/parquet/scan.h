#pragma once

#include <functional>
#include <map>

#include "engine/query.h"
#include "storage/storage.h"

namespace lochan::parquet {

/// The columns of a file as Spark reads them, with the field ids that it has.
Schema read_schema(storage::Storage& storage, const std::string& path);

/// From the file's footer.
uint64_t read_row_count(storage::Storage& storage, const std::string& path);

struct ScanFile {
    std::string path;
    /// Values that hold for every row whatever the file says, by position in the scan's columns: partition values.
    std::map<size_t, Value> constants;
    /// Whether the row at a position is deleted. Empty if none is. Any thread may call it.
    std::function<bool(uint64_t position)> is_deleted;
};

using NamesById = std::map<int32_t, std::vector<std::string>>;

/// Reads files as one relation, in order. A column or nested field is found by its id if it and the file's columns have
/// ids, and else by `stored_name()` in any case. One that a file lacks is its entry in `defaults`, or NULL. Narrower
/// types are widened; other mismatches fail.
struct Scan {
    Schema columns;
    std::vector<ScanFile> files;
    /// By field id.
    std::map<int32_t, Value> defaults;
    /// Adds two BIGINT columns after the others: the index in `files`, and the row's position in its file.
    bool with_position = false;
    /// If given, a file without ids has a field only under one of these names.
    std::optional<NamesById> names;
};

/// A relation, for FROM, with columns c0, c1 ... (or one hidden column, if there are none).
std::string scan_sql(engine::Query& query, storage::Storage& storage, const Scan& scan);

std::unique_ptr<engine::Source> read(engine::Engine& engine, storage::Storage& storage, const Scan& scan);

}  // namespace lochan::parquet
