#pragma once

#include "table/damage.h"
#include "table/table.h"

namespace lochan::delta {

/// Reads every file in a table's log, and holds checkpoints and checksums against the commits. It changes nothing.
table::Damages check_log(const table::Context& context, const std::string& location);

}  // namespace lochan::delta
