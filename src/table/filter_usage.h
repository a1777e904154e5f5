#pragma once

#include "table/table.h"

/// For CLUSTER BY AUTO: which columns the queries on a table filter by, kept in a hidden file in its folder.
namespace lochan::table {

bool clusters_automatically(const Metadata& metadata);

/// Does nothing unless the table clusters automatically. The counts are a hint, so a failure to keep them is ignored.
void note_filter(Table& table, const Snapshot& snapshot, const Predicate& filter);

/// The columns that filters have used most, if any.
std::vector<Name> most_filtered_columns(Table& table, const Snapshot& snapshot);

}  // namespace lochan::table
