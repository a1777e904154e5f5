#pragma once

#include "iceberg/table_metadata.h"

namespace lochan::iceberg {

/// Ids that the format reserves for columns of its own.
inline constexpr int32_t kDeletedPathId = 2147483546;
inline constexpr int32_t kDeletedPositionId = 2147483545;
inline constexpr int32_t kRowIdId = 2147483540;
inline constexpr int32_t kRowSequenceId = 2147483539;

enum class Content : uint8_t { Data, PositionDeletes, EqualityDeletes };
enum class Status : uint8_t { Existing, Added, Deleted };

struct ColumnMetrics {
    int32_t field_id = 0;
    std::optional<int64_t> bytes;
    std::optional<int64_t> values;
    std::optional<int64_t> nulls;
    std::optional<int64_t> nans;
    std::optional<std::string> lower;
    std::optional<std::string> upper;
};

/// One record of a manifest: a data file, a delete file or a deletion vector. What it inherits has been filled in.
struct Entry {
    Status status = Status::Added;
    int64_t snapshot_id = 0;
    int64_t sequence_number = 0;
    std::optional<int64_t> file_sequence_number;

    Content content = Content::Data;
    /// As recorded, which is how delete files name it: see `stored_at`.
    std::string path;
    /// Where the file is, if the table's folder has been moved or copied since `path` was recorded.
    std::string moved_to;
    std::string format = "PARQUET";
    int32_t spec_id = 0;
    Row partition;
    int64_t rows = 0;
    int64_t size = 0;
    /// In order of id.
    std::vector<ColumnMetrics> metrics;
    std::vector<int64_t> split_offsets;
    std::vector<int64_t> equality_ids;
    std::optional<int64_t> sort_order_id;
    std::optional<int64_t> first_row_id;
    std::optional<std::string> referenced_file;
    std::optional<int64_t> content_offset;
    std::optional<int64_t> content_size;

    /// As storage takes it.
    std::string stored_at() const;
    const ColumnMetrics* find_metrics(int32_t field_id) const;
    ColumnMetrics& metrics_for(int32_t field_id);
    bool is_live() const { return status != Status::Deleted; }
    bool is_vector() const { return content_offset.has_value(); }
    /// The one data file whose rows these position deletes are, if that is recorded.
    const std::string* only_target() const;
    /// Tells entries apart, of which several vectors may share a path.
    std::string key() const;
    int64_t stored_bytes() const { return content_size.value_or(size); }
};

using EntryPtr = std::shared_ptr<const Entry>;
using Entries = std::vector<EntryPtr>;

/// The values of one partition field in a manifest.
struct FieldSummary {
    bool contains_null = true;
    std::optional<bool> contains_nan;
    std::optional<std::string> lower;
    std::optional<std::string> upper;
};

/// One record of a manifest list.
struct Manifest {
    std::string path;
    int64_t length = 0;
    int32_t spec_id = 0;
    bool holds_deletes = false;
    int64_t sequence_number = 0;
    int64_t min_sequence_number = 0;
    int64_t snapshot_id = 0;
    /// By Status. Format 1 may leave the counts out.
    std::array<int64_t, 3> files{};
    std::array<int64_t, 3> rows{};
    bool has_counts = true;
    std::vector<FieldSummary> partitions;
    std::optional<int64_t> first_row_id;

    int64_t files_with(Status status) const { return files.at(static_cast<size_t>(status)); }
    int64_t rows_with(Status status) const { return rows.at(static_cast<size_t>(status)); }
    bool may_have_live_files() const {
        return !has_counts || files_with(Status::Existing) + files_with(Status::Added) > 0;
    }
    /// Sets the counts and `min_sequence_number`.
    void count(const Entries& entries);
};

using Manifests = std::vector<Manifest>;

/// These name `path`, or the manifest's own, if the bytes are damaged.
Manifests decode_manifest_list(std::string_view bytes, const std::string& path);
Entries decode_manifest(std::string_view bytes, const Manifest& manifest, const Shapes& shapes);
/// What a list would say of a manifest that a snapshot of format 1 names directly.
Manifest describe_manifest(std::string_view bytes, const std::string& path, int64_t snapshot_id);

std::vector<FieldSummary> summarize_partitions(const Entries& entries, const Schema& fields);
/// Fills in the manifest's length, counts and summaries. Its entries are all of its spec and kind.
std::string encode_manifest(const Entries& entries, Manifest& manifest, const TableMetadata& table);
std::string encode_manifest_list(const Manifests& manifests, const SnapshotRecord& snapshot, int format_version);

}  // namespace lochan::iceberg
