#pragma once

#include <duckdb.h>

namespace lochan::engine {

/// Lets the engine read the paths that `Storage::engine_path` gives for S3.
void register_stored_files(duckdb_database database);

}  // namespace lochan::engine
