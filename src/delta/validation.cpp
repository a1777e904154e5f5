#include "delta/validation.h"

#include <algorithm>

#include "delta/properties.h"
#include "delta/statistics.h"

namespace lochan::delta {
namespace {

using table::Metadata;

constexpr size_t kMostClusteringColumns = 4;

void validate_names(const Schema& fields, Mapping mapping) {
    std::set<std::string, LessIgnoreCase> seen;
    for (const Field& field : fields) {
        if (!seen.insert(field.name).second) {
            fail("DELTA_DUPLICATE_COLUMNS_FOUND", "Two columns are named {}, if case is ignored. Rename one.",
                 quote_name(field.name));
        }
        if (mapping == Mapping::None && field.name.find_first_of(" ,;{}()\n\t=") != std::string::npos) {
            fail("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES",
                 "The column name {} holds white space or one of ,;{{}}()=. Rename it, or set the table property "
                 "'delta.columnMapping.mode' = 'name'.",
                 quote_name(field.name));
        }
    }
}

void validate_type(const Field& column, const Type& type, Mapping mapping) {
    if (type.is_ansi_interval() || type.is(TypeKind::CalendarInterval) || type.is(TypeKind::Time)) {
        fail("DELTA_UNSUPPORTED_DATA_TYPES", "Delta cannot store the {} in the column {}. Cast it to another type.",
             type.to_sql(), quote_name(column.name));
    }
    if (type.is(TypeKind::Struct)) validate_names(type.children(), mapping);
    for (const Field& child : type.children()) {
        if (child.type.is(TypeKind::Null) && !type.is(TypeKind::Struct)) {
            fail("DELTA_COMPLEX_TYPE_COLUMN_CONTAINS_NULL_TYPE",
                 "The column {} is of the type {}, and Delta cannot store VOID in an array or a map. Cast it.",
                 quote_name(column.name), column.type.to_sql());
        }
        validate_type(column, child.type, mapping);
    }
}

void validate_partitioning(const Metadata& metadata) {
    std::set<size_t> columns;
    for (const table::PartitionField& field : metadata.partitioning) {
        if (field.transform != table::Transform::Identity || field.source.size() != 1) {
            fail(field.transform == table::Transform::Bucket ? "DELTA_OPERATION_NOT_ALLOWED_DETAIL"
                                                             : "DELTA_OPERATION_NOT_ALLOWED",
                 "Delta partitions only by whole columns. Partition by a generated column, use CLUSTER BY, or use "
                 "Iceberg.");
        }
        const auto position = find_field(metadata.schema, field.source[0]);
        if (!position)
            fail("DELTA_PARTITION_COLUMN_NOT_FOUND", "The partition column {} is not in the schema.",
                 quote_name(field.source));
        if (!columns.insert(*position).second) {
            fail("DELTA_DUPLICATE_COLUMNS_FOUND", "The partition column {} is named twice.", quote_name(field.source));
        }
        const Type& type = metadata.schema[*position].type;
        if (type.is_nested() || type.is(TypeKind::Variant) || type.is(TypeKind::Null)) {
            fail("INVALID_PARTITION_COLUMN_DATA_TYPE", "A table cannot be partitioned by {}, of the type {}.",
                 quote_name(field.source), type.to_sql());
        }
    }
    if (!columns.empty() && columns.size() == metadata.schema.size()) {
        fail("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "At least one column must not be a partition column.");
    }
}

void validate_clustering(const Metadata& metadata) {
    if (!metadata.clustering.empty() && !metadata.partitioning.empty()) {
        fail("DELTA_CLUSTER_BY_WITH_PARTITIONED_BY",
             "A table is either clustered or partitioned. Leave one of them out.");
    }
    if (metadata.clustering.size() > kMostClusteringColumns) {
        fail("DELTA_CLUSTER_BY_INVALID_NUM_COLUMNS", "CLUSTER BY takes at most {} columns.", kMostClusteringColumns);
    }
    for (const Name& name : metadata.clustering) {
        const auto path = table::find_path(metadata.schema, name);
        if (!path)
            fail("DELTA_COLUMN_NOT_FOUND_IN_SCHEMA", "The clustering column {} is not in the schema.",
                 quote_name(name));
        const Type& type = table::field_at(metadata.schema, *path).type;
        if (!has_bounds(type)) {
            fail("DELTA_CLUSTERING_COLUMNS_DATATYPE_NOT_SUPPORTED",
                 "Clustering by {} cannot skip files, because Delta keeps no bounds for {}.", quote_name(name),
                 type.to_sql());
        }
    }
}

}  // namespace

void validate(const Metadata& metadata, Mapping mapping) {
    validate_names(metadata.schema, mapping);
    for (const Field& column : metadata.schema) validate_type(column, column.type, mapping);
    validate_partitioning(metadata);
    validate_clustering(metadata);
    for (const Name& name : column_names(lookup(metadata.properties, property::kStatisticsColumns).value_or(""))) {
        if (!table::find_path(metadata.schema, name)) {
            fail("DELTA_COLUMN_NOT_FOUND_IN_SCHEMA", "{} names {}, which is not in the schema.",
                 property::kStatisticsColumns, quote_name(name));
        }
    }
    if (!is_on(metadata.properties, property::kChangeFeed)) return;
    for (const char* reserved : {"_change_type", "_commit_version", "_commit_timestamp"}) {
        if (find_field(metadata.schema, reserved)) {
            fail("DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS",
                 "The change data feed needs the name `{}`. Rename that column.", reserved);
        }
    }
}

}  // namespace lochan::delta
