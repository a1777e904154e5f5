#pragma once

#include "session/execution.h"

namespace lochan::session {

/// As `Execution::run`, for a reader that does not pause. That lets a join use all cores.
std::unique_ptr<engine::Source> rows_to_write(const Execution& execution, const resolved::PlanPtr& plan);

}  // namespace lochan::session
