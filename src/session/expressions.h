#pragma once

#include "plan/resolved_build.h"

/// Small resolved expressions, for the plans that statements build. No user sees their names.
namespace lochan::session {

resolved::ExprPtr null_of(const Type& type);
resolved::ExprPtr boolean(bool value);
resolved::ExprPtr integer(int32_t value);

resolved::ExprPtr is_null(resolved::ExprPtr value);
/// False for NULL.
resolved::ExprPtr is_true(resolved::ExprPtr condition);
resolved::ExprPtr negation(resolved::ExprPtr condition);
/// TRUE and FALSE for no parts.
resolved::ExprPtr all_true(resolved::Exprs parts);
resolved::ExprPtr any_true(resolved::Exprs parts);
resolved::ExprPtr is_one_of(const resolved::ExprPtr& number, const std::vector<int32_t>& choices);
/// Whether two values of one type would be stored differently: 0.0 and -0.0 would.
resolved::ExprPtr differs(const resolved::ExprPtr& a, const resolved::ExprPtr& b);

struct Branch {
    resolved::ExprPtr condition;
    resolved::ExprPtr value;
};
/// CASE. The values have the type of `otherwise`.
resolved::ExprPtr first_of(const std::vector<Branch>& branches, resolved::ExprPtr otherwise);

resolved::ExprPtr field_of(const resolved::ExprPtr& structure, size_t index);
resolved::ExprPtr structure_of(resolved::Exprs fields, const Type& type);

/// One of the engine's own, for `resolved::group`.
resolved::ExprPtr aggregate(std::string function, resolved::ExprPtr value, Type result);

/// The plan's columns under their own names, to be changed and given to `resolved::project`.
std::vector<resolved::NamedValue> named_columns(const resolved::PlanPtr& plan);
/// Exactly these columns, without names.
resolved::PlanPtr project_values(resolved::PlanPtr input, const resolved::Exprs& values);

}  // namespace lochan::session
