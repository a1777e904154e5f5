#pragma once

#include <string>

#include "base/options.h"

namespace lochan::session {

/// `v` for `v`, `session.v` and `system.session.v`; any other name is UNRESOLVED_VARIABLE.
const std::string& variable_name(const Name& name);

}  // namespace lochan::session
