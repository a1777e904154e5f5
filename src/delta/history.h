#pragma once

#include "delta/log_files.h"

namespace lochan::delta {

/// When each commit in the log was made. Times rise strictly with versions.
class Timeline {
public:
    Timeline(const Site& site, const Definition& latest);

    const LogListing& listing() const { return listing_; }
    /// The versions that have a commit file, in order.
    const std::vector<int64_t>& versions() const { return versions_; }

    int64_t time_of(int64_t version) const;
    std::optional<int64_t> last_at_or_before(int64_t time_ms) const;
    std::optional<int64_t> first_at_or_after(int64_t time_ms) const;

private:
    const Site& site_;
    LogListing listing_;
    std::optional<int64_t> in_commit_since_;
    std::vector<int64_t> versions_;
    std::map<int64_t, int64_t> file_times_;
};

/// A commit's information, read without its other actions where it comes first.
std::optional<CommitInfo> read_commit_info(const Site& site, int64_t version);

std::vector<table::HistoryEntry> read_history(const Site& site, const Definition& latest, std::optional<size_t> limit);

/// In the session's zone, for messages.
std::string time_text(const Site& site, int64_t time_ms);

}  // namespace lochan::delta
