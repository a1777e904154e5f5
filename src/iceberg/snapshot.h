#pragma once

#include "iceberg/live_file.h"
#include "iceberg/site.h"

namespace lochan::iceberg {

/// What a transaction has done to the files of the snapshot that it started from. Paths are as in `DataFile`.
struct Staged {
    /// With their masks, if they have gained any.
    std::vector<LiveFilePtr> added;
    std::map<std::string, LiveFilePtr> removed;
    std::map<std::string, LiveFilePtr> masked;

    bool empty() const { return added.empty() && removed.empty() && masked.empty(); }
};

class Snapshot final : public table::Snapshot {
public:
    /// `record` is null for a table without rows yet. `branch` takes the commits that start here; it is empty for a
    /// look at the past, which has the columns of its time.
    Snapshot(SitePtr site, MetadataPtr table, RecordPtr record, std::string branch, Staged staged = {});

    const MetadataPtr& table() const { return table_; }
    const RecordPtr& record() const { return record_; }
    const std::string& branch() const { return branch_; }
    const ColumnsPtr& columns() const { return columns_; }

    std::string_view format() const override { return "iceberg"; }
    const std::string& location() const override { return site_->location(); }
    std::string table_id() const override { return table_->uuid; }
    int64_t version() const override { return record_ ? record_->id : -1; }
    int64_t timestamp_ms() const override { return record_ ? record_->timestamp_ms : table_->last_updated_ms; }
    const table::Metadata& metadata() const override { return metadata_; }
    Properties shown_properties() const override;
    std::optional<int64_t> transaction_id(std::string_view application) const override;

    table::ChangeMode change_mode(table::RowChange change) const override;
    bool wants_change_rows() const override { return false; }
    bool tracks_rows() const override { return table_->format_version >= kLineageVersion; }
    std::optional<uint64_t> target_file_bytes() const override;
    bool holds_dropped_columns(const table::DataFile& file) const override;

    table::Files files(const table::Predicate& filter) const override;
    std::vector<table::ColumnRange> ranges(const table::DataFile& file,
                                           std::span<const table::ColumnPath> columns) const override;
    std::string scan_sql(engine::Query& query, const table::ScanRequest& request) const override;
    parquet::Scan parquet_scan(const table::ScanRequest& request) const override;

private:
    SitePtr site_;
    MetadataPtr table_;
    RecordPtr record_;
    std::string branch_;
    Staged staged_;
    ColumnsPtr columns_;
    table::Metadata metadata_;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace lochan::iceberg
