#pragma once

#include "pipeline/executor.h"

namespace lochan::connect {

/// Does a run's work on rows on the Spark cluster at this address. Spark reads the inputs' files and writes new ones;
/// Lochan still plans, keeps the state and commits. Fails at once on an address that is not well formed.
std::unique_ptr<pipeline::Executor> spark_executor(const std::string& address);

}  // namespace lochan::connect
