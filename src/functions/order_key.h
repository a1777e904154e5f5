#pragma once

#include "plan/resolved_expr.h"

namespace lochan::functions {

/// An expression that the engine sorts as Spark sorts `value`, and that is NULL when it is. That is `value` itself
/// unless it is an array or a struct, inside which the engine would put NULLs last.
resolved::ExprPtr order_key(const resolved::ExprPtr& value);

/// The same for any orderable type, always as BINARY.
resolved::ExprPtr binary_order_key(const resolved::ExprPtr& value);

}  // namespace lochan::functions
