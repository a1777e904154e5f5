#pragma once

#include "pipeline/definition/definition.h"
#include "session/execution.h"

/// What a table is to be, given its declaration and what its queries give.
namespace lochan::pipeline {

/// "delta" or "iceberg". Fails if the name is taken by anything else, or if its catalog cannot hold commits back.
std::string format_for(session::Execution& execution, const Dataset& dataset);

/// `given` has the columns of each flow. `kept` is the table if its rows stay, and else null. Fails, naming the
/// columns, where a flow breaks the declared columns or does not fit the rows that stay.
table::Metadata metadata_for(session::Execution& execution, const Dataset& dataset, const std::vector<Schema>& given,
                             const table::SnapshotPtr& kept);

}  // namespace lochan::pipeline
