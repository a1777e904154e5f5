#include "files/parquet_schema.h"
#include "files/partitions.h"
#include "session/state.h"
#include "session/statements.h"

namespace lochan::session {
namespace {

Schema partition_columns(const catalog::Entry& entry, const plan::ConvertToDelta& convert) {
    if (!convert.partition_schema.empty()) return convert.partition_schema;
    return {entry.schema.end() - std::ssize(entry.partition_columns), entry.schema.end()};
}

std::vector<files::File> list_data_files(Execution& execution, const files::Read& read) {
    std::vector<files::File> found = files::list_files(execution.storage(), read);
    for (const files::File& file : found) {
        if (file.folders.size() != read.partition_columns.size()) {
            fail("DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME",
                 "{} lies {} folders deep, and the statement names {} partition columns. List them all in PARTITIONED "
                 "BY.",
                 file.entry.path, file.folders.size(), read.partition_columns.size());
        }
    }
    const size_t count = found.size();
    files::discover_partitions(found, read, functions::TimeZone::of(execution.context().time_zone));
    if (found.size() != count) {
        fail("DELTA_UNEXPECTED_PARTITION_COLUMN_FROM_FILE_NAME",
             "Some files in {} lie in folders that are not named column=value.", read.paths[0]);
    }
    return found;
}

void write_log(Execution& execution, table::Format& delta, const catalog::Entry& entry, const Schema& partitions) {
    files::Read read{
        .format = files::Format::Parquet, .paths = {entry.location}, .schema = partitions, .is_table = true};
    for (const Field& column : partitions) read.partition_columns.push_back(column.name);
    const std::vector<files::File> found = list_data_files(execution, read);
    if (found.empty() && entry.schema.empty())
        fail("DELTA_EMPTY_DIRECTORY", "{} holds no files to convert.", entry.location);

    table::Metadata metadata{
        .schema = entry.schema.empty() ? files::parquet_schema(execution.storage(), found, true) : entry.schema,
        .properties = entry.properties,
        .comment = entry.comment};
    std::erase_if(metadata.schema,
                  [&](const Field& column) { return find_field(partitions, column.name).has_value(); });
    for (const Field& column : partitions) {
        metadata.schema.push_back(column);
        metadata.partitioning.push_back({.source = {column.name}});
    }
    const auto transaction = delta.create(entry.location, std::move(metadata));
    if (transaction->metadata().schema[0].id) {
        fail("DELTA_CONVERSION_UNSUPPORTED_COLUMN_MAPPING",
             "Convert the files first, and turn column mapping on afterwards.");
    }
    for (const files::File& file : found) transaction->add({transaction->adopt(file.entry.path, file.partition)});
    execution.commit(*transaction, {"CONVERT",
                                    {{"numFiles", std::to_string(found.size())},
                                     {"partitionedBy", json_list(read.partition_columns)},
                                     {"collectStats", "true"},
                                     {"sourceFormat", "parquet"}},
                                    {{"numConvertedFiles", std::ssize(found)}}});
}

}  // namespace

Result run(Execution& execution, const plan::ConvertToDelta& convert) {
    const Object object = execution.require(convert.table);
    const catalog::Entry& entry = object.entry;
    if (entry.format == "delta") return no_result();
    if (entry.kind != catalog::Kind::FileTable || entry.format != "parquet") {
        fail("DELTA_CONVERT_NON_PARQUET_TABLE", "CONVERT TO DELTA takes Parquet files, and {} is something else.",
             quote_name(object.name));
    }
    const auto delta = catalog::find_format(execution.state().formats, "delta");
    if (!delta->is_table(entry.location)) write_log(execution, *delta, entry, partition_columns(entry, convert));
    if (object.place) {
        object.place->catalog->replace(object.place->schema, object.place->name,
                                       {.format = "delta", .location = entry.location, .external = entry.external});
    }
    return no_result();
}

}  // namespace lochan::session
