#pragma once

#include "table/damage.h"
#include "table/table.h"

namespace lochan::iceberg {

/// Reads an Iceberg table's metadata and the manifests of all its snapshots. It changes nothing. `name` is the table's
/// in SQL, for remedies.
table::Damages check_metadata(table::Table& table, const std::string& name);

}  // namespace lochan::iceberg
