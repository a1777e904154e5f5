#pragma once

#include <mutex>

#include "delta/log_files.h"
#include "delta/snapshot.h"

namespace lochan::delta {

/// Builds a table's snapshots from its log, and keeps the latest so that the next costs only the new commits.
class Log {
public:
    explicit Log(SitePtr site) : site_(std::move(site)) {}

    const SitePtr& site() const { return site_; }

    /// nullptr if there is no table.
    SnapshotPtr find_latest();
    SnapshotPtr latest();
    SnapshotPtr at_version(int64_t version);

    /// Takes note of the commit after `previous` (nullptr for the first), just made from `text`, without reading it
    /// back.
    SnapshotPtr committed(const SnapshotPtr& previous, Actions actions, std::string_view text);

private:
    SnapshotPtr load_latest(const LogListing& listing);
    SnapshotPtr load(const LogListing& listing, int64_t version) const;
    State rebuild(const LogListing& listing, int64_t version) const;
    /// Applies the commits from `first` to `last`.
    State replay_commits(Replay& replay, const LogListing& listing, int64_t first, int64_t last) const;
    SnapshotPtr to_snapshot(State state) const;
    bool catch_up();
    std::optional<std::string> read_fingerprint(int64_t version) const;

    SitePtr site_;
    std::mutex mutex_;
    SnapshotPtr latest_;
    /// Of the commit file of `latest_`, to notice a table that was dropped and made anew.
    std::optional<std::string> fingerprint_;
};

}  // namespace lochan::delta
