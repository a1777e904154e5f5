#include "iceberg/definition.h"
#include "iceberg/metadata_json.h"
#include "target.h"

void lochan::fuzz::parse(std::string_view input) {
    const iceberg::TableMetadata table = iceberg::parse_metadata_file(input, "");
    iceberg::describe(table, *table.shapes.current_schema());
    table.shapes.all_partition_fields();
    table.lineage(table.head());
    iceberg::to_json_text(table);
}
