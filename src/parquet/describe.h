#pragma once

#include "parquet/writer.h"

namespace lochan::parquet {

/// What the footer of another writer's file says of it, for a file that stores `schema` under its stored names. It has
/// no partition, and no statistics for a leaf whose footer cannot be trusted: floats, since nobody counts their NaNs.
WrittenFile describe(storage::Storage& storage, const std::string& path, const Schema& schema);

}  // namespace lochan::parquet
