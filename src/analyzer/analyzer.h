#pragma once

#include "analyzer/environment.h"

/// Resolves names and types by Spark's rules. Errors carry spans; the caller shows them in its text.
namespace lochan::analyzer {

resolved::PlanPtr analyze(const plan::Relation& relation, Environment& environment);

/// An expression over the output and hidden columns of `input`, or over none if that is nullptr. It may hold
/// subqueries, but no aggregate, window or generator.
resolved::ExprPtr resolve(const plan::Expr& expr, const resolved::PlanPtr& input, Environment& environment);

/// The same, for an expression that must be BOOLEAN.
resolved::ExprPtr resolve_condition(const plan::Expr& expr, const resolved::PlanPtr& input, Environment& environment);

/// Resolves and computes an expression that reads no column.
Constant evaluate(const plan::Expr& expr, Environment& environment);

/// Analyzes a function's body against its parameters, to find its faults when it is created. Gives the function with
/// its result type or columns filled in.
SqlFunction check_function(SqlFunction function, Environment& environment);

/// One line for each node, indented, for EXPLAIN.
std::string explain(const resolved::PlanPtr& plan);

}  // namespace lochan::analyzer
