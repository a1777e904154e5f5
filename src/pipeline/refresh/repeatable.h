#pragma once

#include <optional>
#include <string>

#include "plan/resolved_plan.h"

namespace lochan::pipeline {

/// "rand()" or "current_date": a part of the expression whose value the inputs do not decide. Not in subqueries.
std::optional<std::string> varying_part(const resolved::ExprPtr& expr);

}  // namespace lochan::pipeline
