#pragma once

#include "plan/table_definition.h"
#include "session/execution.h"

/// From what a statement says about columns to what a table keeps.
namespace lochan::session {

/// At every depth; fails with COLUMN_ALREADY_EXISTS.
void require_distinct_names(const Schema& schema);

/// Or fails with UNRESOLVED_COLUMN, and the nearest names.
table::ColumnPath require_path(const Schema& schema, const Name& name, Span span = {});

/// Queries see CHAR and VARCHAR as STRING. This notes the declared types, as Spark does, for `as_new_column`.
Schema with_declared_types(Schema schema);

/// A query's column as a new table's: nullable at every depth, and without the rules of the table that it came from.
Field as_new_column(Field field);

/// With its default, generation expression or identity among its metadata.
Field to_field(const plan::ColumnDefinition& column);

/// Resolves every expression that the table keeps, so that none can fail a later write by being invalid.
void check_rules(Execution& execution, const table::Metadata& metadata);

table::PartitionField to_partition_field(const plan::Transform& transform, const Schema& schema);
/// As PARTITIONED BY takes it: `a`, `days(ts)`, `bucket(16, id)`.
std::string partition_sql(const table::PartitionField& field);

void set_clustering(table::Metadata& metadata, const plan::Clustering& clustering);

/// Adds a CHECK constraint and gives its name. Keys are refused, unless they are declared NOT ENFORCED.
std::optional<std::string> add_constraint(Execution& execution, table::Metadata& metadata,
                                          const plan::Constraint& constraint);

/// A plain table's columns and partitioning, in the form that the other tables have.
table::Metadata metadata_of(const catalog::Entry& file_table);
/// For any table or view.
table::Metadata metadata_of(Execution& execution, const Object& object);

}  // namespace lochan::session
