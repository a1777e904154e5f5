#pragma once

#include "iceberg/live_file.h"
#include "iceberg/site.h"

namespace lochan::iceberg {

/// For each file, the rows that its position deletes, its deletion vector or its staged mask hide.
std::vector<table::RowSet> read_position_deletes(Site& site, const std::vector<LiveFilePtr>& files);

/// Adds to `deleted` the rows of each file that its equality deletes hide.
void add_equality_deletes(Site& site, const TableMetadata& table, const std::vector<LiveFilePtr>& files,
                          std::vector<table::RowSet>& deleted);

/// Stores the staged masks: as deletion vectors in one Puffin file, or before format 3 as one position delete file for
/// each. Their paths are noted in `written`.
Entries write_masks(Site& site, const TableMetadata& table, const std::vector<LiveFilePtr>& files,
                    std::vector<std::string>& written);

}  // namespace lochan::iceberg
