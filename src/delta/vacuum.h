#pragma once

#include "delta/log.h"

namespace lochan::delta {

std::vector<std::string> vacuum(const std::shared_ptr<Log>& log, const table::VacuumOptions& options);

/// See `table::Table::require_files`.
void require_files(Log& log, int64_t version, const table::Files& files);

}  // namespace lochan::delta
