#pragma once

#include <functional>

#include "engine/kernel.h"
#include "plan/resolved_expr.h"

/// Makers of resolved expressions. Unless told otherwise, a result is nullable if any child is.
namespace lochan::resolved {

/// A constant for use inside a function. `functions::literal` also gives it Spark's display text.
ExprPtr constant(Value value, Type type);
ExprPtr column(ColumnId id, const Field& field);
ExprPtr native(std::string pattern, Exprs children, Type type);
ExprPtr kernel(engine::Kernel::Run run, Exprs children, Type type, bool deterministic = true);
/// `parameters` are Column expressions.
ExprPtr lambda(const Exprs& parameters, ExprPtr body);

/// A copy that `change` has altered.
ExprPtr with(const ExprPtr& expr, const std::function<void(Expr&)>& change);
ExprPtr with_nullable(const ExprPtr& expr, bool nullable);
ExprPtr with_op(const ExprPtr& expr, Op op);

/// Whether `test` holds for the expression or any inside it, in filters and windows too, but not in a subquery's plan.
bool any_of(const ExprPtr& expr, const std::function<bool(const Expr&)>& test);
/// Replaces, from the top, each part for which `replace` gives an expression and not nullptr.
ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);

bool is_deterministic(const ExprPtr& expr);
/// Deterministic, and free of columns, aggregates and subqueries.
bool is_constant(const ExprPtr& expr);

}  // namespace lochan::resolved
