#pragma once

#include "plan/resolved_build.h"
#include "sql/print_plan.h"

namespace lochan::sql {

/// The state of printing one plan. Each node becomes a SELECT around its input's, which Spark flattens again.
class PlanPrinter {
public:
    explicit PlanPrinter(const Target& target) : target_(target) {}

    std::string statement(const resolved::PlanPtr& root);

private:
    using ColumnId = resolved::ColumnId;
    using ColumnIds = resolved::ColumnIds;
    using Plan = resolved::Plan;

    /// What the nodes above want of a node.
    struct Demand {
        /// May hold ids that the node does not have.
        ColumnIds columns;
        /// Conditions that will drop the rows that fail them.
        resolved::Exprs filters;
    };
    /// Text for FROM, and the columns that it has under their `name_of`.
    struct From {
        std::string sql;
        ColumnIds columns;
    };
    using Items = std::vector<std::pair<ColumnId, std::string>>;

    // print_plan.cpp
    From rows(const Plan& plan, const Demand& demand);
    From rows(const resolved::Scan& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Values& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Range& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Compute& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::ComputeWindows& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Filter& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Join& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Group& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Deduplicate& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Sort& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Limit& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::SetOperation& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Generate& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Reference& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::Recursion& node, const Plan& plan, const Demand& demand);
    From rows(const resolved::PreviousRound& node, const Plan& plan, const Demand& demand);

    From with_columns(const resolved::Definitions& added, const Plan& input, Demand demand);
    /// The input's rows, with the columns that `readers` read as well.
    From rows_for(const Plan& input, Demand demand, const resolved::Exprs& readers);
    /// A subquery of `from` with those of its columns that are `kept`, then `items`. `clauses` follow its FROM.
    From select(const From& from, const ColumnIds& kept, const Items& items = {}, std::string_view clauses = {});
    /// A whole SELECT of these output columns, as c0, c1 ...
    std::string query(const Plan& plan, const std::vector<size_t>& positions);
    std::string query(const Plan& plan);
    /// For a relation whose columns c0, c1 ... are these of the plan's output.
    From as_output(const std::string& relation, const Plan& plan, const std::vector<size_t>& positions);
    bool is_self_contained(const resolved::PlanPtr& plan) const;
    std::string name_of(ColumnId id);

    // print_resolved.cpp
    /// Text over the columns of `from` and of the queries around it.
    std::string print(const resolved::ExprPtr& expr, const From& from);
    std::string print(const resolved::ExprPtr& expr);
    std::string print_keys(const std::vector<resolved::SortKey>& keys);
    std::string print_pattern(const resolved::Expr& expr, std::string_view pattern);
    std::string print_native(const resolved::Expr& expr, const std::string& pattern);
    std::string print_kernel(const resolved::Expr& expr);
    static bool is_generator_call(const resolved::Expr& expr);
    std::string print_row_count(const resolved::Expr& generator);
    std::string print_aggregate(const resolved::Expr& expr, const resolved::Aggregate& node);
    std::string print_window(const resolved::Window& window);
    std::string print_subquery(const resolved::Expr& expr, const resolved::Subquery& node);

    const Target& target_;
    std::map<ColumnId, size_t> numbers_;
    /// The relations whose columns are in reach, innermost last.
    std::vector<const From*> scopes_;
    /// The innermost expression being printed that has a name for people.
    std::string_view shown_;
    std::map<const Plan*, size_t> reference_counts_;
    std::map<const Plan*, std::string> shared_names_;
    std::vector<std::string> shared_definitions_;
    std::set<ColumnId> open_recursions_;
};

}  // namespace lochan::sql
