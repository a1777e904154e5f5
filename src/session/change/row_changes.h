#pragma once

#include "session/change/target.h"

/// DELETE, UPDATE and MERGE all come down to clauses that act on rows. This runs them.
namespace lochan::session {

/// Keep changes nothing, but a row still may meet only one clause.
enum class Action : uint8_t { Keep, Delete, Update, Insert };

/// What happens to a row, if `condition` is the first that it meets.
struct Clause {
    Action action;
    /// Null for every row.
    resolved::ExprPtr condition;
    /// See `Assignments::values`.
    resolved::Exprs values;
};

struct ChangePlan {
    table::RowChange kind;
    /// The files that `scan` reads, from the transaction's snapshot.
    table::Files files;
    FileScan scan;
    /// `scan`, filtered or joined. The scan's columns are NULL in a row that is to be inserted, and need not be there
    /// if every clause inserts.
    resolved::PlanPtr rows;
    std::vector<Clause> clauses;
    /// Files that go whole, unread. Their rows count for the first clause.
    table::Files dropped;
    /// Otherwise it is an error for a row of the table to be among `rows` twice.
    bool allows_repeats = false;

    /// Positions in `clauses`.
    std::vector<int32_t> clauses_that(std::initializer_list<Action> actions) const;
    bool makes_rows() const { return !clauses_that({Action::Update, Action::Insert}).empty(); }
};

struct ChangeCounts {
    /// The rows that met each clause.
    std::vector<int64_t> by_clause;
    /// The unchanged rows of the files that were written anew.
    int64_t copied = 0;
    int64_t scan_ms = 0;
    int64_t rewrite_ms = 0;
};

/// Stages the changes, with their change feed. A row whose values stay the same is left where it is.
ChangeCounts apply_changes(Execution& execution, table::Transaction& transaction, Destination& destination,
                           const ChangePlan& plan);

/// Stages the deletion of the rows that meet `condition`, or of all if it is null.
ChangeCounts delete_rows(Execution& execution, table::Transaction& transaction, const Name& qualifier,
                         const plan::ExprPtr& condition);

/// Delta makes no version for a statement that touched nothing; Iceberg does.
bool is_worth_committing(const table::Transaction& transaction);

}  // namespace lochan::session
