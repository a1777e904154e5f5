#pragma once

#include "delta/log.h"

namespace lochan::delta {

table::ChangeFeed read_change_feed(Log& log, table::VersionBound first, std::optional<table::VersionBound> last);

}  // namespace lochan::delta
