#include "ingest/target.h"

#include <algorithm>

#include "session/session.h"

namespace lochan::ingest {
namespace {

Schema metadata_columns() {
    return {{std::string(kSourceFileColumn), TypeKind::String}, {std::string(kTimestampColumn), TypeKind::Timestamp}};
}

bool has_metadata_columns(const Schema& schema) {
    return std::ranges::all_of(metadata_columns(), [&](const Field& column) {
        const auto index = find_field(schema, column.name);
        return index && schema[*index].type == column.type;
    });
}

/// Whether Delta can store these names only with column mapping.
bool needs_column_mapping(const Schema& schema) {
    return std::ranges::any_of(
        schema, [](const Field& field) { return field.name.find_first_of(" ,;{}()\n\t=") != std::string::npos; });
}

std::string list_of(const std::vector<std::string>& names) {
    return join(names, ", ", [](const std::string& name) { return quote_name(name); });
}

}  // namespace

Target::Target(session::Session& session, const Request& request)
    : session_(session), request_(request), table_(session.find_table(request.table)) {
    if (request.schema) file_columns_ = *request.schema;
    if (!table_) return;
    snapshot_ = table_->latest();
    check_table();
    if (request.schema) {
        check_stated_columns();
        return;
    }
    file_columns_ = snapshot_->schema();
    if (!has_metadata_columns(file_columns_)) return;
    std::erase_if(file_columns_, [](const Field& field) { return find_field(metadata_columns(), field.name); });
}

void Target::check_table() const {
    const table::Metadata& metadata = snapshot_->metadata();
    const auto is_computed = [](const Field& field) {
        return table::generation_expression(field) || table::identity_column(field) ||
               table::invariant_expression(field);
    };
    if (!metadata.constraints.empty() || std::ranges::any_of(metadata.schema, is_computed)) {
        refuse(
            "ingest into a table with CHECK constraints, generated columns or identity columns (load a plain table, "
            "and INSERT from that)");
    }
    if (request_.adds_metadata && !has_metadata_columns(metadata.schema)) {
        fail("INGEST_SCHEMA_MISMATCH",
             "The table {0} lacks the columns of --metadata. Add them first: ALTER TABLE {0} ADD COLUMNS (source_file "
             "STRING, ingestion_timestamp TIMESTAMP).",
             quote_name(request_.table));
    }
    if (request_.format && !equals_ignore_case(*request_.format, snapshot_->format())) {
        fail("INGEST_SCHEMA_MISMATCH", "The table {} is {}. Leave out --format, or choose another --table.",
             quote_name(request_.table), snapshot_->format());
    }
}

void Target::check_stated_columns() const {
    const Schema& schema = snapshot_->schema();
    for (const Field& stated : file_columns_) {
        const auto index = find_field(schema, stated.name);
        if (index && schema[*index].type == stated.type) continue;
        fail("INGEST_SCHEMA_MISMATCH",
             "--schema has {} {}, but the table {} has {}. Leave out --schema, alter the table, or choose another "
             "--table.",
             quote_name(stated.name), stated.type.to_sql(), quote_name(request_.table),
             index ? "it as " + schema[*index].type.to_sql() : "no such column");
    }
}

void Target::match_columns(InputFile& file, const Note& note) const {
    std::vector<std::string> wanted;
    for (const Field& field : file_columns_) wanted.push_back(field.name);
    std::vector<std::string> missing;
    for (const std::string& name : wanted) {
        auto position = match_name(file.shape.names, name);
        // Another column may be a closer match for that field.
        if (position && wanted[*match_name(wanted, file.shape.names[*position])] != name) position.reset();
        if (!position) missing.push_back(name);
        file.positions.push_back(position);
    }
    std::vector<std::string> extra;
    for (size_t i = 0; i < file.shape.names.size(); ++i) {
        if (std::ranges::find(file.positions, i) == file.positions.end()) extra.push_back(file.shape.names[i]);
    }

    if (!extra.empty() && !missing.empty()) {
        fail("INGEST_SCHEMA_MISMATCH",
             "Its header has {} but lacks {}. Columns are matched by name; to match them by position, pass --no-header "
             "--skip {}.",
             list_of(extra), list_of(missing), file.shape.line - 1);
    }
    if (!extra.empty() && !request_.schema) {
        fail(
            "INGEST_SCHEMA_MISMATCH",
            "It has columns that the table lacks: {}. Add them with ALTER TABLE {} ADD COLUMNS, or name the columns to "
            "keep with --schema.",
            list_of(extra), quote_name(request_.table));
    }
    if (!extra.empty()) note(fmt("{} has columns that --schema leaves out: {}.", file.entry.path, list_of(extra)));
    if (!missing.empty()) note(fmt("{} lacks columns, which are NULL: {}.", file.entry.path, list_of(missing)));
}

std::unique_ptr<table::Transaction> Target::begin() const {
    if (table_) return table_->begin(snapshot_);
    table::Metadata metadata{.schema = file_columns_};
    for (const Field& column : request_.adds_metadata ? metadata_columns() : Schema()) {
        if (find_field(file_columns_, column.name)) {
            fail("COLUMN_ALREADY_EXISTS", "There is a column {} already, so --metadata cannot add it.",
                 quote_name(column.name));
        }
        metadata.schema.push_back(column);
    }
    const std::string format =
        request_.format.value_or(session_.setting("spark.sql.sources.default").value_or("delta"));
    if (equals_ignore_case(format, "delta") && needs_column_mapping(metadata.schema)) {
        metadata.properties["delta.columnMapping.mode"] = "name";
    }
    return session_.create_table(request_.table, std::move(metadata), request_.format);
}

}  // namespace lochan::ingest
