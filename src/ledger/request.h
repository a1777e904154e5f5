#pragma once

#include <functional>
#include <map>

#include "functions/registry.h"
#include "ledger/ledger.h"
#include "plan/resolved_plan.h"

namespace lochan::ledger {

/// A query to account for.
struct Request {
    resolved::PlanPtr plan;
    /// The one that the plan was analyzed with.
    functions::Context context;

    /// Names for nodes of the plan. A labelled Filter is an expectation, and its label is the figure's text. Its
    /// condition is evaluated whole, and once for each row that reaches it, so it may hand rejected rows to a kernel.
    /// Any other labelled node is a source of that name, and what is below it is not looked into.
    std::map<const resolved::Plan*, std::string> labels;

    /// `Ledger::repeats` of the run that wrote a source. May be unset.
    std::function<std::vector<Repeat>(const Source&)> repeats_of;
    /// The query that gives all of such a source's rows, over the inputs that it had; null if there is none. It is
    /// asked for only if this query drops so many rows that the repeats may be gone. May be unset.
    std::function<resolved::PlanPtr(const Source&)> definition_of;
};

/// Runs a plan whose result is small.
using Collect = std::function<std::vector<Row>(const resolved::PlanPtr&)>;

}  // namespace lochan::ledger
