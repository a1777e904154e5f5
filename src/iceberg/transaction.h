#pragma once

#include "iceberg/snapshot.h"

namespace lochan::iceberg {

/// Keys of a snapshot's summary that keep a `table::Operation` for DESCRIBE HISTORY. The last two hold JSON.
inline constexpr const char* kOperationKey = "lochan.operation";
inline constexpr const char* kUserMetadataKey = "lochan.user-metadata";
inline constexpr const char* kParametersKey = "lochan.parameters";
inline constexpr const char* kMetricsKey = "lochan.metrics";

std::unique_ptr<table::Transaction> begin_transaction(SitePtr site, SnapshotPtr base);
/// `table` is the new table's first metadata.
std::unique_ptr<table::Transaction> begin_creation(SitePtr site, TableMetadata table);

}  // namespace lochan::iceberg
