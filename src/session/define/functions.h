#pragma once

#include "session/execution.h"

namespace lochan::session {

/// The SQL function that a catalog keeps at this place; null if there is none.
std::shared_ptr<const analyzer::SqlFunction> load_function(Execution& execution, const Place& place);

}  // namespace lochan::session
