#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"

namespace lochan::table {

/// One Parquet file of a table, with the mask of its deleted rows. Each format derives its own, and takes back only
/// files that it made.
struct DataFile {
    DataFile() = default;
    DataFile(const DataFile&) = default;
    DataFile& operator=(const DataFile&) = default;
    virtual ~DataFile() = default;

    /// Absolute, as storage takes it.
    std::string path;
    uint64_t size = 0;
    int64_t modified_ms = 0;
    /// With the deleted ones. Unknown if the writer kept no statistics.
    std::optional<uint64_t> rows;
    /// Whether a deletion vector or a delete file applies to it, and how many rows that hides if the log says so.
    bool masked = false;
    std::optional<uint64_t> masked_rows;
    /// One value for each field of the partitioning that it was written under, which `partitioning_id` tells apart.
    Row partition;
    int32_t partitioning_id = 0;
    /// The keys by which OPTIMIZE laid it out; empty if it did not, or if the format does not record that.
    std::string clustered_by;

    /// The rows that a scan gives, if that is known without reading.
    std::optional<uint64_t> live_rows() const;
};

using FilePtr = std::shared_ptr<const DataFile>;
using Files = std::vector<FilePtr>;

uint64_t total_size(const Files& files);
/// Nothing if any file's count is unknown.
std::optional<uint64_t> total_live_rows(const Files& files);

}  // namespace lochan::table
