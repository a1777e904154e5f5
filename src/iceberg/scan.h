#pragma once

#include "iceberg/site.h"
#include "parquet/scan.h"

namespace lochan::iceberg {

/// As `table::Snapshot::parquet_scan` and `scan_sql`.
parquet::Scan parquet_scan(Site& site, const TableMetadata& table, const Columns& columns,
                           const table::ScanRequest& request);
std::string scan_sql(engine::Query& query, Site& site, const TableMetadata& table, const Columns& columns,
                     const table::ScanRequest& request);

/// The two columns in which a rewritten file keeps its rows' ids and sequence numbers.
Schema lineage_columns();

/// The path for storage. Refuses a file that is not Parquet.
std::string parquet_path(const Entry& entry);
/// Adds a column of `columns`, or a part of one, with its defaults. Refuses the types that Spark lacks.
void add_column(parquet::Scan& scan, Field field, const Columns& columns);
/// With the values of those of `columns` that it is partitioned by, which an imported file does not store.
parquet::ScanFile to_scan_file(const Entry& entry, const Shapes& shapes, const Schema& columns);
/// The names that each field has in files without ids, if the table records them.
std::optional<parquet::NamesById> parse_name_mapping(const TableMetadata& table);

}  // namespace lochan::iceberg
