#pragma once

#include "plan/resolved_expr.h"
#include "session/write/evolution.h"

namespace lochan::session {

/// `value` with the fields of its structs, at any depth, in the order and under the names of `shape`. Fields keep their
/// types; one that it lacks is NULL. `on_extra` is told of a field that `shape` lacks, and must throw.
resolved::ExprPtr reshape(const resolved::ExprPtr& value, const Type& shape, Matching matching,
                          const std::function<void(const std::string& field)>& on_extra);

}  // namespace lochan::session
