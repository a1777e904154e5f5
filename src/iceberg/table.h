#pragma once

#include "iceberg/snapshot.h"

namespace lochan::iceberg {

/// An Iceberg table, seen through one of its branches. A version is a snapshot's id.
class Table final : public table::Table {
public:
    explicit Table(SitePtr site, std::string branch = kMainBranch);

    const SitePtr& site() const { return site_; }
    const std::string& branch() const { return branch_; }
    /// The head of its branch.
    SnapshotPtr head() const;

    std::string_view format() const override { return "iceberg"; }
    const std::string& location() const override { return site_->location(); }
    storage::Storage& storage() const override { return site_->storage(); }

    table::SnapshotPtr latest() override { return head(); }
    table::SnapshotPtr at_version(int64_t version) override;
    table::SnapshotPtr at_timestamp(int64_t timestamp_ms, bool or_latest) override;
    table::SnapshotPtr at_ref(const std::string& name) override;
    void require_files(const table::Snapshot& snapshot, const table::Files& files) override;

    std::vector<table::HistoryEntry> history(std::optional<size_t> limit) override;
    table::Detail detail() override;
    table::ChangeFeed changes(table::VersionBound first, std::optional<table::VersionBound> last) override;

    std::unique_ptr<table::Transaction> begin(table::SnapshotPtr base) override;
    std::vector<std::string> vacuum(const table::VacuumOptions& options) override;
    std::optional<table::Rows> metadata_table(std::string_view name) override;

private:
    SitePtr site_;
    std::string branch_;
};

}  // namespace lochan::iceberg
