#pragma once

#include <functional>
#include <optional>

#include "engine/chunk.h"
#include "storage/storage.h"

namespace lochan::parquet {

/// What one file holds in one leaf column.
struct LeafStatistics {
    /// Positions from the written schema down through `Type::children()`.
    std::vector<size_t> path;
    /// True under an array or a map, where counts are of elements and not of rows.
    bool repeated = false;
    uint64_t values = 0;  // with NULLs
    uint64_t nulls = 0;
    uint64_t nans = 0;
    uint64_t compressed_bytes = 0;
    /// Exact and uncut, leaving out NaN; NULL if there is no other value.
    Value min;
    Value max;
};

struct WrittenFile {
    std::string path;
    uint64_t size = 0;
    uint64_t rows = 0;
    /// The values of the partition keys.
    Row partition;
    std::vector<LeafStatistics> leaves;
    std::vector<int64_t> row_group_offsets;
};

struct WriteOptions {
    /// The first columns of each chunk, stored under `stored_name()` and with their ids. A NULL in a field that is not
    /// nullable fails with NOT_NULL_ASSERT_VIOLATION. VOID columns are not stored.
    Schema schema;
    /// The chunk's columns, stored or after the stored ones, whose values keep rows in separate files.
    std::vector<size_t> partition_keys;
    /// A fresh path for the next file of a partition.
    std::function<std::string(const Row& partition)> new_path;
    /// A file is closed at the first row group that takes it past this size.
    uint64_t target_file_bytes = uint64_t{128} << 20;
    uint64_t max_file_rows = UINT64_MAX;
    /// "snappy", "zstd", "gzip" or "uncompressed".
    std::string compression = "snappy";
    /// Write a file even if there are no rows (without partition keys only).
    bool keep_empty = false;
};

/// Writes chunks to Parquet files, keeping the order of rows and encoding on all cores. Dropping it before `finish`
/// removes what it wrote.
class Writer {
public:
    Writer(storage::Storage& storage, WriteOptions options);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    void append(engine::Chunk chunk);
    /// The files, all durable.
    std::vector<WrittenFile> finish();

private:
    class Files;
    std::unique_ptr<Files> files_;
};

std::vector<WrittenFile> write(storage::Storage& storage, engine::Source& rows, WriteOptions options);

/// The bytes of one file, for checkpoints, which must appear whole or not at all.
std::string encode(engine::Source& rows, const Schema& schema);

}  // namespace lochan::parquet
