#pragma once

#include "iceberg/snapshot.h"

/// Commits that tidy a table's deletes or manifests, and change no row.
namespace lochan::iceberg {

struct Rewritten {
    int64_t removed_files = 0;
    int64_t added_files = 0;
    int64_t removed_bytes = 0;
    int64_t added_bytes = 0;
};

/// In each partition with at least `fewest_files` position delete files, leaves one mask for each data file, and drops
/// the deletes of data files that are gone.
Rewritten rewrite_position_deletes(const SitePtr& site, const SnapshotPtr& base, int64_t fewest_files);

/// Regroups the entries of `main` by partition, into as few manifests as their target size allows.
Rewritten rewrite_manifests(Site& site);

}  // namespace lochan::iceberg
