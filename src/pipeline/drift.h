#pragma once

#include "pipeline/workspace.h"

/// Notices when a table's counts break from their history.
namespace lochan::pipeline {

/// The NULLs in each column of these files of `table`. Only columns that statistics leave in doubt are read.
std::map<std::string, int64_t> count_nulls(Workspace& workspace, const table::SnapshotPtr& table,
                                           const table::Files& files);

/// Adds `sample` to `history`, and gives warnings without a table. `is_appended` tells what `Sample::rows` counts.
std::vector<RunWarning> add_sample(std::vector<Sample>& history, Sample sample, bool is_appended);

}  // namespace lochan::pipeline
