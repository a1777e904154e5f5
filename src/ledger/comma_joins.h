#pragma once

#include "ledger/plans.h"
#include "ledger/request.h"

namespace lochan::ledger {

/// In `FROM a, b WHERE a.id = b.id` the condition belongs to the join. This takes such conditions out of `conditions`,
/// which filter `plan`, and gives the plan with them in its joins, ordered so that each has one if it can.
PlanPtr absorb_join_conditions(const Request& request, const PlanPtr& plan, Exprs& conditions);

}  // namespace lochan::ledger
