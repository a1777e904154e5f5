#pragma once

#include <span>

#include "engine/query.h"
#include "parquet/writer.h"

namespace lochan::parquet {

/// New values for some columns of some rows of a file.
struct Patch {
    std::string path;
    /// Found in the file as a Scan finds them.
    Schema columns;
    /// In rising order of position: a row's position in the file, then its value for each of `columns`.
    std::span<const Row> rows;
    std::string new_path;
    std::string compression = "snappy";
};

/// False if a column is nested or missing from the file, or the file is too old a kind to be taken apart.
bool can_patch(storage::Storage& storage, const std::string& path, const Schema& columns);

/// Writes a durable copy of the file with the changes. The other columns' bytes are copied and not decoded, so the
/// result has statistics for `columns` alone, whose positions their paths give; those of the others are as before.
/// Not for a task of the pool.
WrittenFile write_patched(engine::Engine& engine, storage::Storage& storage, const Patch& patch);

}  // namespace lochan::parquet
