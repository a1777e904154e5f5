#pragma once

#include <atomic>

#include "session/execution.h"
#include "session/write/evolution.h"

namespace lochan::session {

/// A table's rules for the rows that enter it: types, defaults, generated and identity columns, and constraints.
class Destination {
public:
    Destination(Execution& execution, Name name, std::string format, table::Metadata metadata);

    const Name& name() const { return name_; }
    const Schema& schema() const { return metadata_.schema; }
    bool is_delta() const { return format_ == "delta"; }
    /// Delta has its own classes for faults that Spark reports for other tables.
    const char* error_class(const char* delta, const char* other) const { return is_delta() ? delta : other; }

    /// Throws `error`, which arose as rows were stored, under the class that this table's format has for it.
    [[noreturn]] void rethrow(const Error& error, bool is_insert) const;

    /// From now on, the fields that a struct lacks, by name, are NULL and not an error.
    void fill_missing_fields() { fills_missing_fields_ = true; }

    /// `value` as `field` stores it.
    resolved::ExprPtr stored(const resolved::ExprPtr& value, const Field& field, Matching matching) const;
    /// The same for a new row's column, which must not be one that only the table may fill.
    resolved::ExprPtr inserted(const resolved::ExprPtr& value, size_t column, Matching matching) const;
    /// For a column that a new row is given no value for: its default, its next identity, or NULL.
    resolved::ExprPtr absent(size_t column);
    /// A generated column's value over `rows`, which have the table's columns; null for any other column.
    resolved::ExprPtr generated(size_t column, const resolved::PlanPtr& rows) const;

    /// The table's columns, from those of `data` with the same names. All of those must be the table's.
    resolved::PlanPtr complete(const resolved::PlanPtr& data, Matching matching);

    /// A condition that each row must meet, and the words for one that does not.
    struct Check {
        resolved::ExprPtr condition;
        std::string error_class;
        std::string message;
    };
    /// `rows`, which start with the table's columns, made to fail on one that breaks a constraint or `more`.
    resolved::PlanPtr checked(const resolved::PlanPtr& rows, std::vector<Check> more = {}) const;

    /// After the rows have run: stages the last value that each identity column handed out.
    void record_identities(table::Transaction& transaction) const;

private:
    std::vector<Check> checks(const resolved::PlanPtr& rows) const;

    Execution& execution_;
    Name name_;
    std::string format_;
    table::Metadata metadata_;
    bool fills_missing_fields_ = false;
    /// By column: how many values have been handed out.
    std::map<size_t, std::shared_ptr<std::atomic<int64_t>>> identities_;
};

}  // namespace lochan::session
