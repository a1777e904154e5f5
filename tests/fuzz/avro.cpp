// The input is read both as a manifest list and as a manifest.

#include "iceberg/manifest.h"
#include "iceberg/metadata_json.h"
#include "target.h"

void lochan::fuzz::parse(std::string_view input) {
    static const iceberg::TableMetadata table = iceberg::parse_metadata_file(R"({
        "format-version": 2, "location": "", "last-updated-ms": 0, "last-column-id": 2,
        "schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "int", "required": false},
                                                {"id": 2, "name": "p", "type": "string", "required": false}]},
        "partition-spec": [{"source-id": 2, "name": "p", "transform": "identity"}]})",
                                                                             "");
    may_refuse([&] { iceberg::decode_manifest_list(input, ""); });
    may_refuse([&] { iceberg::describe_manifest(input, "", 1); });
    iceberg::decode_manifest(input, {.first_row_id = 0}, table.shapes);
}
