#pragma once

#include <variant>

#include "pipeline/refresh/workbench.h"

namespace lochan::pipeline {

/// Why a table cannot follow from its inputs' changes, in words for the report.
struct Obstacle {
    std::string reason;
};

/// The rows that one version of a table has more, and less, than another. An update is one of each.
struct RowDifference {
    /// With the table's columns; null if there are none.
    resolved::PlanPtr added;
    resolved::PlanPtr removed;
    /// "3 new rows and 1 removed row of orders".
    std::string summary;
};

/// From the two versions' files, so it needs no change feed, and rows that were only moved cancel out.
std::variant<RowDifference, Obstacle> difference_of(const Workbench& bench, const ChangedInput& input);

}  // namespace lochan::pipeline
