#pragma once

#include "iceberg/table_metadata.h"

namespace lochan::iceberg {

namespace property {
/// Not stored as a property: setting it upgrades the table.
inline constexpr const char* kFormatVersion = "format-version";
inline constexpr const char* kComment = "comment";
inline constexpr const char* kFileFormat = "write.format.default";
inline constexpr const char* kCompression = "write.parquet.compression-codec";
inline constexpr const char* kTargetFileBytes = "write.target-file-size-bytes";
/// Followed by an application's name, it holds the last version that the application wrote.
inline constexpr const char* kTransactionPrefix = "lochan.transaction.";
}  // namespace property

/// Fails on a value that a property which Lochan acts on cannot have.
void check_property(const std::string& key, const std::string& value);

uint64_t target_file_bytes(const TableMetadata& table);
std::string compression_of(const TableMetadata& table);

/// How much a manifest records of a column.
struct MetricsMode {
    bool has_counts = true;
    /// The characters or bytes that a bound may have; 0 for no bounds.
    size_t bound_length = 0;
};

MetricsMode parse_metrics_mode(std::string_view key, std::string_view text);

}  // namespace lochan::iceberg
