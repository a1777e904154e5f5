#pragma once

#include "engine/query.h"
#include "plan/resolved_plan.h"

/// Prints resolved plans as the engine's SQL.
namespace lochan::lower {

/// A query that gives the plan's output as c0, c1 ... (or one hidden column, if there is none). Each DataSource is
/// asked for just the columns that are needed, and told the conditions that apply to it; `engine` computes their
/// constant parts, if they need it.
engine::Query to_query(const resolved::PlanPtr& plan, engine::Engine& engine);

/// The value of an expression that reads no column; it may hold subqueries. Literals, and kernels over them, are
/// computed without opening the engine.
Value evaluate(const resolved::ExprPtr& expr, engine::Engine& engine);

}  // namespace lochan::lower
