#include "session/write/create_table.h"

#include <algorithm>

#include "session/define/columns.h"
#include "session/file_tables.h"
#include "session/state.h"
#include "session/statements.h"
#include "session/write/table_write.h"

namespace lochan::session {
namespace {

using plan::CreateMode;
using resolved::PlanPtr;

std::vector<std::string> partition_names(const table::Metadata& metadata) {
    std::vector<std::string> names;
    for (const table::PartitionField& field : metadata.partitioning) {
        names.push_back(field.transform == table::Transform::Identity ? join(field.source, ".") : partition_sql(field));
    }
    return names;
}

catalog::Entry file_table_entry(Execution& execution, const NewTable& table, const table::Metadata& metadata,
                                const Options& options) {
    if (!metadata.clustering.empty()) refuse("CLUSTER BY for a table of plain files");
    if (!metadata.constraints.empty()) refuse("CHECK constraints for a table of plain files");
    catalog::Entry entry{.kind = catalog::Kind::FileTable,
                         .format = table.format,
                         .location = table.location.value_or(""),
                         .external = table.location.has_value(),
                         .schema = metadata.schema,
                         .options = options,
                         .properties = metadata.properties,
                         .comment = metadata.comment};
    if (entry.schema.empty()) {
        if (!entry.external)
            fail("UNABLE_TO_INFER_SCHEMA", "The table {} needs columns, or a LOCATION with files.",
                 quote_name(table.name));
        entry.schema = open_file_table(execution, entry)->schema();
        entry.partition_columns = discover_partition_columns(execution.storage(), entry.location);
        std::erase_if(entry.partition_columns,
                      [&](const std::string& name) { return !find_field(entry.schema, name); });
    }
    for (const table::PartitionField& field : metadata.partitioning) {
        if (field.transform != table::Transform::Identity || field.source.size() != 1) {
            fail("UNSUPPORTED_FEATURE.PARTITION_BY_EXPRESSION", "Only Iceberg tables are partitioned by {}.",
                 partition_sql(field));
        }
        const auto column =
            entry.schema.begin() + static_cast<ptrdiff_t>(*find_field(entry.schema, field.source.front()));
        std::rotate(column, column + 1, entry.schema.end());
        entry.partition_columns.push_back(field.source.front());
    }
    if (entry.partition_columns.size() == entry.schema.size()) {
        fail("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "A table needs a column by which it is not partitioned.");
    }
    for (Field& field : entry.schema) {
        if (table::generation_expression(field) || table::identity_column(field)) {
            fail("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                 "Plain files cannot have the generated column {}. Use a Delta table.", quote_name(field.name));
        }
        // Nothing can promise what other programs put in the folder.
        field.nullable = true;
    }
    return entry;
}

void create_file_table(Execution& execution, const NewTable& table, const table::Metadata& metadata,
                       const PlanPtr& data, const Options& options) {
    const Place& place = *table.place;
    catalog::Entry entry = file_table_entry(execution, table, metadata, options);
    const auto fill = [&](const catalog::Entry& located) {
        write_table(execution, {table.name, located}, data, {.mode = TableWrite::Mode::Overwrite});
    };
    if (table.existing) {
        entry.location = table.existing->entry.location;
        entry.external = table.existing->entry.external;
        fill(entry);
        place.catalog->replace(place.schema, place.name, entry);
        return;
    }
    if (data && entry.external && !table.may_replace && !execution.storage().list(entry.location).empty()) {
        fail("LOCATION_ALREADY_EXISTS", "The folder {} holds files, which the new table would replace.",
             entry.location);
    }
    if (!place.catalog->add(place.schema, place.name, entry)) fail_exists(table.name);
    if (!data) return;
    try {
        fill(*place.catalog->find(place.schema, place.name, catalog::Shelf::Relations));
    } catch (...) {
        place.catalog->drop(place.schema, place.name, catalog::Shelf::Relations);
        throw;
    }
}

/// Gives a name to the table that is at a location. What the statement says of it must be true.
void name_existing_table(Execution& execution, const NewTable& table, const catalog::Entry& found,
                         const table::Metadata& asked) {
    const table::Metadata& actual = execution.snapshot_of(found.table)->metadata();
    if (!asked.schema.empty() && !same_columns(asked.schema, actual.schema)) {
        fail("DELTA_CREATE_TABLE_SCHEME_MISMATCH",
             "The table at {} has other columns. Leave them out.\n  Asked: {}\n  Found: {}", found.location,
             columns_text(asked.schema), columns_text(actual.schema));
    }
    if (!asked.schema.empty() && partition_names(asked) != partition_names(actual)) {
        fail("DELTA_CREATE_TABLE_WITH_DIFFERENT_PARTITIONING",
             "The table at {} is partitioned by [{}], and not by [{}].", found.location,
             join(partition_names(actual), ", "), join(partition_names(asked), ", "));
    }
    for (const auto& [key, value] : asked.properties) {
        if (lookup(execution.snapshot_of(found.table)->shown_properties(), key) != value) {
            fail("DELTA_CREATE_TABLE_WITH_DIFFERENT_PROPERTY",
                 "The table at {} does not have {} = {}. Leave it out, and set it with ALTER TABLE.", found.location,
                 key, value);
        }
    }
    name_new_table(table);
}

table::Metadata metadata_like(Execution& execution, const Object& source, const plan::TableDefinition& definition) {
    table::Metadata metadata = metadata_of(execution, source);
    for (Field& field : metadata.schema) {
        field = source.entry.kind == catalog::Kind::View ? as_new_column(field) : table::without_identity(field);
        if (auto identity = table::identity_column(field)) {
            identity->high_water_mark.reset();
            table::set_identity_column(field, *identity);
        }
    }
    if (!definition.format.empty() && !equals_ignore_case(definition.format, source.entry.format)) {
        metadata.properties.clear();
        metadata.constraints.clear();
    }
    metadata.properties.erase("delta.columnMapping.maxColumnId");
    for (const auto& [key, value] : definition.properties) metadata.properties[key] = value;
    return metadata;
}

}  // namespace

table::Metadata new_metadata(Execution& execution, const plan::TableDefinition& definition, const PlanPtr& data) {
    if (definition.bucketing) refuse("bucketed tables (use CLUSTER BY, or Iceberg's bucket transform)");
    table::Metadata metadata{.properties = definition.properties, .comment = definition.comment};
    for (const plan::ColumnDefinition& column : definition.columns) metadata.schema.push_back(to_field(column));
    if (data && metadata.schema.empty()) {
        for (const Field& field : data->schema()) metadata.schema.push_back(as_new_column(field));
    }
    require_distinct_names(metadata.schema);
    for (const plan::Transform& transform : definition.partitioning) {
        const table::PartitionField field = to_partition_field(transform, metadata.schema);
        if (std::ranges::find(metadata.partitioning, field) != metadata.partitioning.end()) {
            fail("COLUMN_ALREADY_EXISTS", "PARTITIONED BY names {} twice.", partition_sql(field));
        }
        metadata.partitioning.push_back(field);
    }
    if (definition.clustering) set_clustering(metadata, *definition.clustering);
    for (const plan::Constraint& constraint : definition.constraints) add_constraint(execution, metadata, constraint);
    if (const auto comment = metadata.properties.extract("comment")) metadata.comment = comment.mapped();
    check_rules(execution, metadata);
    return metadata;
}

table::Operation creation(const NewTable& table, CreateMode mode, const table::Metadata& metadata, bool has_query) {
    const char* verb = mode == CreateMode::OrReplace ? "CREATE OR REPLACE"
                       : mode == CreateMode::Replace ? "REPLACE"
                                                     : "CREATE";
    std::vector<std::string> clustering;
    for (const Name& column : metadata.clustering) clustering.push_back(join(column, "."));
    const bool is_external = table.existing ? table.existing->entry.external : table.location.has_value();
    table::Operation operation{fmt("{} TABLE{}", verb, has_query ? " AS SELECT" : ""),
                               {{"partitionBy", json_list(partition_names(metadata))},
                                {"clusterBy", json_list(clustering)},
                                {"properties", json_object(metadata.properties)},
                                {"isManaged", is_external ? "false" : "true"}}};
    if (metadata.comment) operation.parameters["description"] = *metadata.comment;
    return operation;
}

void create_table(Execution& execution, const NewTable& table, table::Metadata metadata, const PlanPtr& data,
                  const Options& options, table::Operation operation) {
    if (!catalog::find_format(execution.state().formats, table.format)) {
        create_file_table(execution, table, metadata, data, options);
        return;
    }
    for (const auto& [key, value] : options) {
        if (ascii_lower(key).starts_with("delta.")) metadata.properties.emplace(key, value);
    }
    const auto transaction = begin_new_table(execution, table, std::move(metadata));
    if (data) {
        fill_new_table(execution, *transaction, table.name, data, options, std::move(operation));
    } else {
        execution.commit(*transaction, std::move(operation));
    }
    name_new_table(table);
}

Result run(Execution& execution, const plan::CreateTable& create) {
    const plan::TableDefinition& definition = create.definition;
    Options options(definition.options.begin(), definition.options.end());
    const auto path = options.extract("path");
    const auto location = path && !definition.location ? path.mapped() : definition.location;
    const auto like = create.like.empty() ? std::nullopt : std::optional(execution.require(create.like));
    const std::string& format = like && definition.format.empty() ? like->entry.format : definition.format;
    if (like) options.insert(like->entry.options.begin(), like->entry.options.end());

    const auto table = place_new_table(execution, create.name, create.mode, format, location);
    if (!table) return no_result();
    const PlanPtr data = create.query ? execution.analyze(*create.query) : nullptr;
    table::Metadata metadata =
        like ? metadata_like(execution, *like, definition) : new_metadata(execution, definition, data);

    if (const auto table_format = catalog::find_format(execution.state().formats, table->format)) {
        const auto found = table->location ? catalog::detect_table({table_format}, *table->location) : std::nullopt;
        if (found && !data && !(table->may_replace && !metadata.schema.empty())) {
            name_existing_table(execution, *table, *found, metadata);
            return no_result();
        }
        require_empty_location(execution, *table, !metadata.schema.empty());
    } else if (table->may_replace) {
        fail("UNSUPPORTED_FEATURE.TABLE_OPERATION",
             "Plain {} files do not support REPLACE TABLE. Drop {} first, or make it a Delta or an Iceberg table.",
             table->format, quote_name(table->name));
    }

    table::Operation operation = creation(*table, create.mode, metadata, data != nullptr);
    try {
        create_table(execution, *table, std::move(metadata), data, options, std::move(operation));
    } catch (const Error& error) {
        // Another process may have made the table since it was looked for.
        if (error.error_class() == "COMMIT_STATE_UNKNOWN" || table->may_replace || !execution.find(table->name)) throw;
        if (create.mode != CreateMode::IfNotExists) fail_exists(table->name);
    }
    return no_result();
}

}  // namespace lochan::session
