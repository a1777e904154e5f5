#pragma once

#include "plan/resolved_expr.h"
#include "session/write/evolution.h"

namespace lochan::session {

/// Told of a field that only one side has.
struct FieldMismatch {
    /// Must throw.
    std::function<void(const std::string& field)> on_extra;
    /// If it returns, the field is NULL.
    std::function<void(const std::string& field)> on_missing;
};

/// `value` with the fields of its structs, at any depth, in the order and under the names of `shape`. Fields keep their
/// types.
resolved::ExprPtr reshape(const resolved::ExprPtr& value, const Type& shape, Matching matching,
                          const FieldMismatch& mismatch);

}  // namespace lochan::session
