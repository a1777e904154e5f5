#pragma once

#include "pipeline/refresh/workbench.h"

namespace lochan::pipeline {

/// Whether an Aggregate gives the same value in whatever order its rows come: a count, min, max or exact sum.
bool is_exact_total(const resolved::Expr& aggregate);

/// The running totals of one Group node: its keys, and what its aggregates need so that more rows can be folded in.
/// They are the columns of the view's state table, and of each plan that is given or taken here.
class Totals {
public:
    /// `group` has no obstacle.
    Totals(const Workbench& bench, resolved::PlanPtr group);

    /// What keeps a Group node's results from being stored.
    static std::optional<std::string> why_not_stored(const resolved::Plan& group);
    /// Why totals of parts do not give the totals of the whole: "count(DISTINCT x)". Nothing if they do.
    std::optional<std::string> why_not_merged(bool takes_rows_back) const;

    /// The totals of rows that have the ids of the Group's input.
    resolved::PlanPtr of(const resolved::PlanPtr& rows) const;
    resolved::PlanPtr plus(const resolved::PlanPtr& totals, const resolved::PlanPtr& more) const;
    /// `fewer` are the totals of some of the rows of `totals`. Groups that have none left go.
    resolved::PlanPtr minus(const resolved::PlanPtr& totals, const resolved::PlanPtr& fewer) const;
    /// What takes the Group node's place.
    resolved::PlanPtr result(const resolved::PlanPtr& totals) const;

private:
    enum class Merge : uint8_t { Count, Sum, Min, Max, None };
    struct Column {
        std::string name;
        Merge merge;
        resolved::Definition aggregate;
    };

    void add(Merge merge, std::string_view name, resolved::ExprPtr aggregate);
    resolved::ExprPtr bookkeeping(std::string_view function, const resolved::ExprPtr& value,
                                  const resolved::ExprPtr& filter) const;
    resolved::PlanPtr merged(const resolved::PlanPtr& totals, const resolved::PlanPtr& others, bool subtracts) const;
    std::vector<std::string> names() const;

    const Workbench& bench_;
    resolved::PlanPtr group_;
    /// After the keys. A Sum is followed by the Count of its values, and the last counts the group's rows.
    std::vector<Column> columns_;
    /// For each of the Group's aggregates, the first of its columns.
    std::vector<size_t> first_columns_;
};

}  // namespace lochan::pipeline
