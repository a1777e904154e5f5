#pragma once

#include "functions/call.h"
#include "plan/resolved_plan.h"

namespace lochan::session {

/// The rows of a plan that only lists, picks and widens literals, as most INSERT ... VALUES do; else nothing. Such a
/// plan then costs no engine query, and does not open the engine.
std::optional<std::vector<Row>> literal_rows(const resolved::Plan& plan, const functions::Context& context);

}  // namespace lochan::session
