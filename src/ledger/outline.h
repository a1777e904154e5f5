#pragma once

#include "ledger/plans.h"
#include "ledger/request.h"

/// A plan as the tree of steps that the ledger accounts for. It says what is to be counted, and nothing of how.
namespace lochan::ledger {

enum class Role : uint8_t {
    /// Not looked into.
    Source,
    /// Changes no row count, and is no step.
    Pass,
    /// Has a figure for each of `conditions`.
    Filter,
    /// Keeps the rows that fail its one condition, a column that it computes.
    Warn,
    /// A Filter on `row_number() = 1` alone, just above its window.
    FirstRow,
    Join,
    /// A semi or anti join, INTERSECT ALL or EXCEPT ALL. Its second input is only looked in.
    Lookup,
    Deduplicate,
    Group,
    Limit,
    Generate,
    Union,
};

struct Node {
    Role role = Role::Pass;
    /// Gives the node's rows. Its first inputs are the plans of `inputs`.
    PlanPtr plan;
    std::vector<Node> inputs;
    /// All but its `inputs`, with the counts to be filled in.
    Step step;
    Exprs conditions;
    /// What the texts call these rows: a table, a view or a CTE.
    std::string name;
    /// For a Source, if no scan is needed to tell.
    std::optional<int64_t> known_rows;
    /// For a Reference: the CTE, if it is to be computed once for all its uses.
    const Plan* shared = nullptr;
    /// Of the node and all below it.
    bool deterministic = true;
    /// For a trace: which of the plan's rows count.
    ExprPtr chosen;

    /// The step that gives this node's rows: its own, or the nearest below.
    const Step& last_step() const { return role == Role::Pass ? inputs[0].last_step() : step; }
    /// The rows of the figure with this cause; 0 if there is none.
    int64_t rows(Cause cause) const;
    /// Does nothing if the step has no such figure.
    void set_rows(Cause cause, int64_t rows);
};

/// With `through_definitions`, a source that has repeats stands for its `Request::definition_of`.
Node outline_of(const Request& request, bool through_definitions = false);

/// What a source is called: by its label, its table, or its description.
Source source_of(const Request& request, const Plan& plan);

/// The nodes that are steps, inputs first, as `steps_of` lists them.
std::vector<const Node*> step_nodes(const Node& root);
std::vector<Step> steps_of(const Node& root);

/// Columns that ride along to a later node, each under the node whose rows it marks.
struct Carried {
    PlanPtr plan;
    std::map<const Node*, ExprPtr> columns;
};
/// The node's plan over other inputs, with their columns carried as far as they keep their meaning.
Carried carry_through(const Node& node, std::vector<Carried> inputs);

}  // namespace lochan::ledger
