#pragma once

#include "session/execution.h"

namespace lochan::session {

/// The statement that makes a table or a view again, for SHOW CREATE TABLE.
std::string definition_text(Execution& execution, const Object& object);

/// As SHOW TBLPROPERTIES lists them.
Properties shown_properties(Execution& execution, const Object& object);

}  // namespace lochan::session
