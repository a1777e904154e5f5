#pragma once

#include "session/change/row_changes.h"

namespace lochan::session {

/// The rows that meet a clause: where each is, and what it becomes.
class FoundRows {
public:
    /// The first columns. The table's follow, with their new values, if any clause makes rows.
    enum Column : size_t { kFile, kPosition, kClause, kChangedColumns, kRowId, kColumnCount };

    /// Runs the plan's join now if it makes rows, since those are read more than once.
    FoundRows(Execution& execution, Destination& destination, const ChangePlan& plan);

    /// A column's bit in kChangedColumns. The last bit is shared by all columns from there on.
    static int64_t bit_of(size_t column) { return int64_t{1} << std::min<size_t>(column, 62); }

    resolved::ExprPtr column(size_t index) const;
    resolved::ExprPtr meets(std::initializer_list<Action> actions) const;
    /// Whether an update gives the row other values.
    resolved::ExprPtr is_changed() const;

    /// The columns up to kChangedColumns, for every row.
    resolved::PlanPtr outcomes() const;
    /// The table's columns, under their names, of the rows that meet `condition`; then `more`.
    resolved::PlanPtr new_rows(const resolved::ExprPtr& condition, const resolved::Exprs& more) const;

private:
    const Destination& destination_;
    const ChangePlan& plan_;
    resolved::PlanPtr rows_;
};

}  // namespace lochan::session
