#pragma once

#include "ledger/request.h"

/// The rows behind a ledger's figures. The request must be the one that was counted, over the same input versions.
namespace lochan::ledger {

/// The rows that `figure` of `ledger` counts, with the columns that they had at that step. Null for Unreadable: those
/// are with whoever set them aside.
resolved::PlanPtr rows_behind(const Request& request, const Ledger& ledger, const Figure& figure);

/// A condition over the columns of one source; null if it does not apply to that source.
using Chooser = std::function<resolved::ExprPtr(const resolved::PlanPtr& source)>;

struct Trace {
    /// The steps on their way, counting only the chosen rows and those made from them.
    Ledger ledger;
    /// What they became in the table.
    resolved::PlanPtr rows_out;
};

/// Where the chosen input rows went. Of a join's two sides, the first to which `choose` applies is followed.
/// Fails if it applies to no source.
Trace trace(const Request& request, const Chooser& choose, const Collect& collect);

}  // namespace lochan::ledger
