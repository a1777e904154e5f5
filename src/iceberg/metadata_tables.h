#pragma once

#include "iceberg/snapshot.h"

namespace lochan::iceberg {

/// `snapshots`, `files` or another of the tables about a table, named in any case, with Spark's columns. Those about
/// files show the ones of `snapshot`.
std::optional<table::Rows> read_metadata_table(Site& site, const Snapshot& snapshot, std::string_view name);

}  // namespace lochan::iceberg
