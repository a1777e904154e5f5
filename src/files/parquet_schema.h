#pragma once

#include <span>

#include "files/listing.h"

namespace lochan::files {

/// The columns of the first file by name; with `merges`, those of all files, each where it is first seen.
Schema parquet_schema(storage::Storage& storage, std::span<const File> files, bool merges);

}  // namespace lochan::files
