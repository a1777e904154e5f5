#pragma once

#include "delta/log.h"

namespace lochan::delta {

/// With no `base`, `definition` is that of a new table.
std::unique_ptr<table::Transaction> begin_transaction(std::shared_ptr<Log> log, SnapshotPtr base,
                                                      DefinitionPtr definition);

}  // namespace lochan::delta
