#pragma once

#include "plan/resolved_build.h"

namespace lochan::connect {

/// A part of a plan that may give other rows each time it runs, such as one that picks among ties.
struct Unsteady {
    resolved::PlanPtr node;
    /// Those of its columns that the plan goes on to use.
    resolved::Attributes columns;
    /// All that it has.
    resolved::ColumnIds given;
};

/// Those below a filter, a join or a grouping. Spark runs a plan once for its table, once for its quarantine and again
/// for its ledger, and these would not agree unless such parts were stored first.
std::vector<Unsteady> unsteady_parts(const resolved::PlanPtr& plan);

}  // namespace lochan::connect
