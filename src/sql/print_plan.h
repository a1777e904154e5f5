#pragma once

#include <functional>
#include <set>

#include "plan/resolved_plan.h"

/// Resolved plans back to Spark SQL text, for plans that were bound for Spark: see functions/spark_call.h.
namespace lochan::sql {

/// The session that will run the text.
struct Target {
    bool ansi = true;
    std::string time_zone = "UTC";
    /// A relation, for FROM, with the requested columns as c0, c1 ... (or any one column, if there are none).
    std::function<std::string(const resolved::DataSource&, const resolved::ScanRequest&)> scan;
    /// Gives a plan to print in a node's place, or null. Of the node's columns, those with `ids` are used. May be
    /// empty.
    std::function<resolved::PlanPtr(const resolved::Plan&, const std::set<resolved::ColumnId>& ids)> stand_in;
};

/// A query that gives the plan's output as c0, c1 ... (or one more column, if there is none). What has no text, or
/// would mean something else there, fails with CANNOT_RUN_ON_SPARK.
std::string to_sql(const resolved::PlanPtr& plan, const Target& target);

/// A constant of exactly this type, which means the same in any time zone.
std::string literal_sql(const Value& value, const Type& type);
/// A type to cast to: without NOT NULL, CHAR and VARCHAR.
std::string type_sql(const Type& type);

/// Fails with CANNOT_RUN_ON_SPARK: `refuse_on_spark("a Python function")`.
[[noreturn]] void refuse_on_spark(std::string_view what);

}  // namespace lochan::sql
