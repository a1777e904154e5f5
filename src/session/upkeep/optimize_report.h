#pragma once

#include "session/results.h"
#include "table/table.h"

namespace lochan::session {

/// What OPTIMIZE or REORG did.
struct OptimizeReport {
    enum class Method : uint8_t { Compaction, ZOrder, Clustering };

    Method method = Method::Compaction;
    table::Files removed;
    table::Files added;
    int64_t considered_files = 0;
    int64_t partitions = 0;
    int64_t bins = 0;
    int64_t started_ms = 0;

    /// For the table's history.
    std::map<std::string, int64_t> metrics() const;
    /// The statement's one row.
    Result to_result(const table::Snapshot& snapshot) const;
};

}  // namespace lochan::session
