#pragma once

#include "pipeline/definition/definition.h"
#include "pipeline/executor.h"

/// Expectations, UNIQUE and FOREIGN KEY, as nodes of a plan.
namespace lochan::pipeline {

/// source_file, line, raw and reason.
Schema quarantine_columns();
std::string_view action_name(Action action);

/// The ledger's names for the parts of a flow's plans.
struct Labels {
    std::map<resolved::PlanPtr, std::string> nodes;
    /// These two outlast a rewrite, which copies nodes.
    std::map<resolved::DataSourcePtr, std::string> sources;
    std::map<resolved::ExprPtr, std::string> rules;

    std::map<const resolved::Plan*, std::string> within(const resolved::PlanPtr& plan) const;
};

struct AppliedRule {
    const Rule* rule;
    /// The text of its figure in the ledger.
    std::string label;
    /// Set if its violations fail the run or go to quarantine, and the rules were given an executor.
    std::optional<Rejects> rejects;
};

struct RuleSetting {
    session::Execution& execution;
    Labels& labels;
    /// Null if the plan is not one that is written, in which case no row is kept aside.
    Executor* executor = nullptr;
    /// The rows of a foreign key's table.
    std::function<resolved::PlanPtr(const Name&)> parent;
    /// For UNIQUE: the rows that the table keeps, which may be null, and whether new rows have an order.
    std::function<resolved::PlanPtr()> existing;
    bool is_stream = false;
};

/// Each rule sees the rows that those before it have let through.
resolved::PlanPtr apply_rules(const RuleSetting& setting, const std::vector<Rule>& rules, resolved::PlanPtr rows,
                              std::vector<AppliedRule>& applied);

/// Turns the error that a view's FAIL UPDATE raised into the one that a table's gives. Others stay as they are.
Error as_violation(const Error& error);
Error violation(const Rule& rule, uint64_t rows, const std::string& example);

}  // namespace lochan::pipeline
