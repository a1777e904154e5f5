#pragma once

#include "iceberg/site.h"

/// Deleting what no snapshot needs. Nothing outside the table's own folder is touched.
namespace lochan::iceberg {

/// What is not given comes from each branch, and then from the table's properties.
struct Expiry {
    std::optional<int64_t> older_than_ms;
    std::optional<int64_t> retain_last;
    /// These go whatever their age.
    std::vector<int64_t> snapshot_ids;
    bool dry_run = false;
};

enum class FileRole : uint8_t { Data, PositionDeletes, EqualityDeletes, Manifest, ManifestList, Statistics };

/// By the path for storage.
using FilesByRole = std::map<std::string, FileRole>;

/// Commits the table without its old snapshots, then deletes and returns the files that only they needed.
FilesByRole expire_snapshots(Site& site, const Expiry& expiry);

/// Deletes and returns the files under `folder` that are older than a time and that the table does not name.
std::vector<std::string> remove_orphan_files(Site& site, const std::string& folder, int64_t older_than_ms,
                                             bool dry_run);

/// Both of the above.
std::vector<std::string> vacuum(Site& site, const table::VacuumOptions& options);

}  // namespace lochan::iceberg
