#pragma once

#include "iceberg/table_metadata.h"

/// Between the definition that statements see and edit, and Iceberg's own.
namespace lochan::iceberg {

/// Partition and sort fields whose columns are not in `columns` are left out.
table::Metadata describe(const TableMetadata& table, const Columns& columns);
Name column_name(const Columns& columns, int32_t field_id);
/// "id ASC NULLS FIRST, days(ts) DESC NULLS LAST".
std::string sort_order_text(const std::vector<table::SortField>& order);

/// A table without a definition yet.
TableMetadata blank_table(std::string location);

/// Makes `wanted`, an edited copy of what `describe` gave, the table's definition. Fails on what Iceberg cannot do.
void alter_definition(TableMetadata& table, const table::Metadata& wanted);
/// Gives the table a definition that owes nothing to the last. Properties that `wanted` does not mention stay.
void replace_definition(TableMetadata& table, const table::Metadata& wanted);
/// Goes back to an earlier schema, and to a partitioning and an order that suit it.
void restore_definition(TableMetadata& table, int32_t schema_id);
void set_identifier_fields(TableMetadata& table, const std::vector<Name>& names);

}  // namespace lochan::iceberg
