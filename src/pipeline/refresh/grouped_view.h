#pragma once

#include "pipeline/refresh/workbench.h"

namespace lochan::pipeline {

/// The Group node of a query that only filters, computes and sorts after it; else null.
resolved::PlanPtr final_grouping(const resolved::PlanPtr& query);

/// Brings the stored totals of `group` up to date, and makes the whole table anew from them.
Refresh refresh_grouped_view(const Workbench& bench, const ViewRequest& request, const resolved::PlanPtr& group);

}  // namespace lochan::pipeline
