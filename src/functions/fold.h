#pragma once

#include <functional>

#include "plan/resolved_expr.h"

/// Computing constants while binding, so that file skipping sees literals and small queries need no kernels.
namespace lochan::functions {

/// A constant of what `compute` gives; nullptr if it fails, since the error belongs to the rows that reach it.
resolved::ExprPtr try_fold(const std::function<Value()>& compute, const Type& type);

/// Runs kernels whose arguments are all literals, if they give a small value; otherwise `expr` itself.
resolved::ExprPtr fold(const resolved::ExprPtr& expr);

/// Whether the user wrote a literal here, and not something that folded into one. Spark types some of them differently.
bool is_written_literal(const resolved::ExprPtr& expr);

}  // namespace lochan::functions
