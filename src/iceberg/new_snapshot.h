#pragma once

#include <set>

#include "iceberg/site.h"

namespace lochan::iceberg {

/// How a snapshot differs from its parent.
struct SnapshotChanges {
    std::string operation;
    /// To go beside the counts.
    Properties summary;
    /// Data files and deletes.
    Entries added;
    /// By `Entry::key`.
    std::set<std::string> removed;
    /// Regroups all live entries into as few manifests as their sizes allow.
    bool rewrites_manifests = false;
};

/// Writes the manifests and the list of a child of `parent`, noting their paths in `written`, and makes it the head of
/// a branch of `table`.
void add_snapshot(Site& site, TableMetadata& table, const RecordPtr& parent, const std::string& branch,
                  const SnapshotChanges& changes, std::vector<std::string>& written);

}  // namespace lochan::iceberg
