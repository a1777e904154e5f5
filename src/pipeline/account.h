#pragma once

#include "pipeline/binder.h"

namespace lochan::pipeline {

/// The ledger's request for a flow's rows.
ledger::Request request_for(Workspace& workspace, session::Execution& execution, const Labels& labels,
                            const resolved::PlanPtr& plan);

/// Applies a dataset's rules to a flow's rows. Without `watches`, no row is set aside. See RuleSetting for `existing`.
resolved::PlanPtr with_rules(Workspace& workspace, session::Execution& execution, const Dataset& dataset, Bound& bound,
                             const resolved::PlanPtr& rows, bool watches,
                             std::function<resolved::PlanPtr()> existing = {});

/// Runs the plans of one flow's update, and keeps what they lose.
class Account {
public:
    Account(Workspace& workspace, session::Execution& execution, Bound& bound)
        : workspace_(workspace), execution_(execution), bound_(bound) {}

    /// Calls `write` with the plan, under the ledger. If a plan was stored before, this one reads it.
    void run(const resolved::PlanPtr& plan, const ledger::Write& write);
    resolved::PlanPtr store(const resolved::PlanPtr& plan);

    /// Fails if a rule says so. Adds to `update` the flow, with `whole` for its lineage, and its rules' counts. Gives
    /// the plans of the rows for the quarantine table.
    std::vector<resolved::PlanPtr> close(const std::string& flow, const resolved::PlanPtr& whole, Update& update);

private:
    std::optional<int64_t> violations(const AppliedRule& rule) const;

    Workspace& workspace_;
    session::Execution& execution_;
    Bound& bound_;
    std::optional<ledger::Ledger> ledger_;
};

}  // namespace lochan::pipeline
