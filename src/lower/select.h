#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/resolved_plan.h"

namespace lochan::lower {

using resolved::ColumnId;
using ColumnIds = std::set<ColumnId>;

/// The items of a FROM clause that a piece of SQL reads.
using Origins = std::set<size_t>;

struct ColumnSql {
    std::string sql;
    Origins origins;
    /// An expression, and not the name of a column of the FROM clause.
    bool computed = false;
    bool calls_kernel = false;
};

struct Conjunct {
    std::string sql;
    /// What it is without a guard, if it may guard later conjuncts; else empty.
    std::string guard;
    Origins origins;
};

struct OrderKey {
    ColumnId column;
    std::string direction;
};

/// A SELECT under construction. Plan nodes add to it for as long as they can, because the engine reorders joins only
/// within one FROM clause and limits how deep subqueries nest. Every column has a name that is unique in the query.
struct Select {
    std::string from;
    bool from_is_join = false;
    std::vector<Conjunct> where;
    std::map<ColumnId, ColumnSql> columns;
    /// An order that is owed. It is carried upwards until something needs it, and dropped where nothing does.
    std::vector<OrderKey> order;
    /// Whether the FROM clause already gives its rows in that order.
    bool sorted = false;

    bool computes_any(const ColumnIds& ids) const;
    /// "SELECT items FROM ... WHERE ...".
    std::string sql(const std::vector<std::string>& items) const;
    /// "a ASC NULLS FIRST, ...".
    std::string order_keys_sql() const;
    /// " ORDER BY ...", or nothing if no sort is owed.
    std::string order_by_sql() const;
};

}  // namespace lochan::lower
