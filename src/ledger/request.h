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
    /// A labelled Compute of one BOOLEAN column is an expectation that only warns.
    /// Any other labelled node is a source of that name, and what is below it is not looked into.
    std::map<const resolved::Plan*, std::string> labels;

    /// `Ledger::repeats` of the run that wrote a source. May be unset.
    std::function<std::vector<Repeat>(const Source&)> repeats_of;
    /// The query that gives all of such a source's rows, over the inputs that it had; null if there is none. It is
    /// asked for only if this query drops so many rows that the repeats may be gone. May be unset.
    std::function<resolved::PlanPtr(const Source&)> definition_of;
};

/// A table as the ledger names it. `name` is in full, or empty, or a format and a path.
Source table_source(const Name& name, const std::string& location, int64_t version);

/// Whether the node has a label that makes it a source.
inline bool is_named_source(const Request& request, const resolved::Plan& plan) {
    const auto* compute = plan.as<resolved::Compute>();
    const bool warns =
        compute != nullptr && compute->columns.size() == 1 && compute->columns[0].value->type.is(TypeKind::Boolean);
    return request.labels.contains(&plan) && plan.as<resolved::Filter>() == nullptr && !warns;
}

/// Runs a plan whose result is small.
using Collect = std::function<std::vector<Row>(const resolved::PlanPtr&)>;

}  // namespace lochan::ledger
