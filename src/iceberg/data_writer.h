#pragma once

#include "iceberg/properties.h"
#include "iceberg/site.h"
#include "parquet/writer.h"

namespace lochan::iceberg {

/// Writes rows of the current schema to new files, one for each partition unless it outgrows the target size, in the
/// table's sort order. Their paths are noted in `written`.
Entries write_data_files(Site& site, const TableMetadata& table, engine::Source& rows,
                         const table::WriteOptions& options, std::vector<std::string>& written);

/// As `table::Transaction::take`.
EntryPtr take_data_file(Site& site, const TableMetadata& table, const std::string& path,
                        std::vector<std::string>& written);

/// As `table::Transaction::patch`.
EntryPtr write_patched_file(Site& site, const TableMetadata& table, const Entry& file, std::span<const size_t> columns,
                            std::span<const Row> rows, std::vector<std::string>& written);

/// Where new data and delete files go, as metadata records it.
std::string data_folder(const Site& site, const TableMetadata& table);
std::string partition_folder(const Site& site, const TableMetadata& table, int32_t spec_id, const Row& partition);

}  // namespace lochan::iceberg
