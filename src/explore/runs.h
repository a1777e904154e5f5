#pragma once

#include "explore/stored_rows.h"
#include "pipeline/run.h"

namespace lochan::explore {

/// How many runs the page lists.
inline constexpr size_t kShownRuns = 50;

/// For each run, the counts of each table that it updated.
Json summarize_runs(const std::vector<pipeline::Report>& runs);

struct FigureAddress {
    Name table;
    /// Only the table's last update can be looked into.
    int64_t run = 0;
    size_t flow = 0;
    int number = 0;
};

/// The rows behind a figure of a ledger. The session takes the pipeline's configuration.
std::shared_ptr<StoredRows> figure_rows(session::Session& session, const FigureAddress& address,
                                        const pipeline::ReadPython& read_python);

}  // namespace lochan::explore
