#pragma once

#include "iceberg/snapshot.h"

namespace lochan::iceberg {

/// Iceberg keeps no change files, so the feed is the difference between each snapshot's rows and its parent's: an
/// update shows as a delete and an insert, and rows that were only copied do not show.
table::ChangeFeed read_change_feed(const SitePtr& site, const Snapshot& head, table::VersionBound first,
                                   std::optional<table::VersionBound> last);

/// The same as `create_changelog_view` shows it, with `_change_type`, `_change_ordinal` and `_commit_snapshot_id`. A
/// delete and an insert of one snapshot that agree in the columns `keys`, if any, are shown as an update.
table::ChangeFeed read_changelog(const SitePtr& site, const Snapshot& head, const std::vector<RecordPtr>& records,
                                 const std::vector<size_t>& keys);

}  // namespace lochan::iceberg
