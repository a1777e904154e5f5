#pragma once

#include "iceberg/table_metadata.h"

namespace lochan::iceberg {

/// The schema after a change that keeps the table's rows: fields with ids are those of the current schema, and the
/// others get new ones.
Columns evolve_columns(TableMetadata& table, const Schema& wanted);
/// A schema for a table without rows.
Columns fresh_columns(TableMetadata& table, const Schema& wanted);

/// Makes a schema current, under the id of an equal one if there is any.
void choose_schema(Shapes& shapes, Columns columns);

}  // namespace lochan::iceberg
