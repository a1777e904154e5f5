#pragma once

#include "session/execution.h"

namespace lochan::session {

struct Layout {
    /// Rows that are close in these columns go together: by a sort for one column, by a Z-order curve for several.
    std::vector<table::ColumnPath> keys;
    table::WriteOptions files;
};

/// Stages, in place of `files` of `snapshot`, new files with the same live rows. Returns those.
table::Files rewrite_files(Execution& execution, table::Transaction& transaction, const table::SnapshotPtr& snapshot,
                           const table::Files& files, Layout layout);

/// Files grouped by their partition.
std::vector<table::Files> by_partition(const table::Files& files);

/// Groups of neighbouring files that hold at most `bytes` each, or one larger file.
std::vector<table::Files> pack_into_bins(const table::Files& files, uint64_t bytes);

}  // namespace lochan::session
