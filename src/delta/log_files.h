#pragma once

#include "delta/live_file.h"

/// The names in a table's _delta_log folder.
namespace lochan::delta {

/// `suffix` is, for example, "json" or "checkpoint.parquet".
std::string log_file_path(const Site& site, int64_t version, std::string_view suffix);
std::string commit_path(const Site& site, int64_t version);
Actions read_commit(const Site& site, int64_t version);

struct LogListing {
    /// The time of each commit file.
    std::map<int64_t, int64_t> commits;
    /// Only those with all their parts; a version may have several.
    std::multimap<int64_t, std::vector<std::string>> checkpoints;
    /// Log compaction files, by first version and then by last.
    std::map<int64_t, std::map<int64_t, std::string>> compactions;
    std::set<int64_t> checksums;
    /// Every file that belongs to a version, in order.
    std::vector<std::pair<int64_t, std::string>> files;

    /// -1 if there is no table.
    int64_t latest_version() const;
    /// The first version from which all later ones can be rebuilt.
    int64_t earliest_version() const;
};

LogListing list_log(const Site& site);

std::string checkpoint_hint_path(const Site& site);
/// The version that `_last_checkpoint` names; nothing if that file is missing or cannot be read.
std::optional<int64_t> hinted_checkpoint(const Site& site);
/// Fails if the hint or a checksum file tells of a version after the listing's last.
void require_whole_tail(const Site& site, const LogListing& listing);

/// The log from the checkpoint that `_last_checkpoint` names, found without a look at the older files. Nothing
/// if that hint is missing or anything looks amiss. It leaves out `files` and log compaction.
std::optional<LogListing> probe_log_tail(const Site& site);

}  // namespace lochan::delta
