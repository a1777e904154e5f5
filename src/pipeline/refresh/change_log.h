#pragma once

#include "pipeline/refresh/workbench.h"

/// AUTO CDC keeps the changes that it has seen, so that a late one can take its place among them. A key's rows in the
/// target are always worked out from all of that key's changes.
namespace lochan::pipeline {

/// The log's columns are `kind`, the sequence, and then the target's, under names that any format can store.
struct LogShape {
    enum Kind : int32_t { kUpsert, kDelete, kTruncate };

    struct Column {
        /// In the target, and in the log.
        std::string name;
        std::string stored;
        Type type;
        bool is_key = false;
        bool ignores_nulls = false;
        bool is_tracked = false;
    };

    /// The sequence column. Its name differs if the clauses that give the log its meaning do.
    std::string sequence;
    std::vector<Column> columns;
    bool keeps_history = false;

    /// Whether a key's last change alone decides its row.
    bool needs_only_last() const;
    std::string keys_sql() const;
};

/// The batches' rows with the log's columns. Fails on a clause that does not fit its rows.
resolved::PlanPtr as_log_rows(session::Execution& execution, const std::vector<CdcBatch>& batches);
/// Rows with the columns of either, by name.
resolved::PlanPtr union_by_name(session::Execution& execution, const resolved::PlanPtr& a, const resolved::PlanPtr& b);
/// For a log with these columns, which has rows of these batches.
LogShape shape_of_log(const Schema& log, const std::vector<CdcBatch>& batches);

}  // namespace lochan::pipeline
