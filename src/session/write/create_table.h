#pragma once

#include "session/write/new_table.h"

namespace lochan::session {

/// Columns come from `data` if the definition has none.
table::Metadata new_metadata(Execution& execution, const plan::TableDefinition& definition,
                             const resolved::PlanPtr& data);

/// What history records of CREATE and REPLACE TABLE.
table::Operation creation(const NewTable& table, plan::CreateMode mode, const table::Metadata& metadata,
                          bool has_query);

/// Makes or replaces a table of any format, and fills it from `data` unless that is null.
void create_table(Execution& execution, const NewTable& table, table::Metadata metadata, const resolved::PlanPtr& data,
                  const Options& options, table::Operation operation);

}  // namespace lochan::session
