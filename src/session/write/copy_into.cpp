#include <algorithm>

#include "files/listing.h"
#include "plan/resolved_build.h"
#include "session/file_tables.h"
#include "session/statements.h"
#include "session/write/insert.h"
#include "session/write/table_write.h"

namespace lochan::session {
namespace {

/// The table keeps one transaction id for each file that it has loaded, so a file and its record commit together.
std::string load_id(const std::string& path) { return "copy-into:" + path; }

std::vector<std::string> source_files(Execution& execution, const plan::CopyInto& copy, const std::string& source) {
    files::Read read{.format = require_file_format(copy.format), .options = copy.format_options};
    for (const std::string& file : copy.files) read.paths.push_back(source + "/" + files::escape_glob(file));
    if (copy.files.empty()) read.paths = {copy.pattern ? source + "/" + *copy.pattern : source};
    std::vector<std::string> paths;
    try {
        for (const files::File& file : files::list_files(execution.storage(), read)) paths.push_back(file.entry.path);
    } catch (const Error& error) {
        if (!copy.pattern || error.error_class() != "PATH_NOT_FOUND" || !execution.storage().stat(source)) throw;
    }
    return paths;
}

Result copy_result(int64_t rows) {
    return counts_result({{"num_affected_rows", rows}, {"num_inserted_rows", rows}, {"num_skipped_corrupt_files", 0}});
}

}  // namespace

Result run(Execution& execution, const plan::CopyInto& copy) {
    if (lookup_bool(copy.format_options, "ignoreCorruptFiles", false)) refuse("COPY INTO with ignoreCorruptFiles");
    const Object object = execution.require(copy.table);
    const OpenTable table = execution.open_table(object, "COPY INTO");
    const std::string source = execution.resolve_path(copy.source);

    TableWrite write{.options = copy.copy_options, .operation = table::Operation{"COPY INTO"}};
    files::Read read{.format = require_file_format(copy.format), .options = copy.format_options};
    for (const std::string& path : source_files(execution, copy, source)) {
        const bool is_loaded = table.snapshot->transaction_id(load_id(path)).has_value();
        if (is_loaded && !lookup_bool(copy.copy_options, "force", false)) continue;
        read.paths.push_back(files::escape_glob(path));
        write.transaction_ids.push_back(load_id(path));
    }
    if (read.paths.empty()) return copy_result(0);
    if (const auto folder = execution.storage().stat(source); folder && folder->is_folder)
        read.options.emplace("basePath", source);

    resolved::PlanPtr data = resolved::scan(open_files(execution, std::move(read)));
    if (!copy.items.empty())
        data = execution.analyze(*plan::select(plan::make_relation(plan::ResolvedRelation{data}), copy.items));
    Destination destination(execution, table.name, object.entry.format, table.snapshot->metadata());
    if (copy.by_position || !copy.columns.empty()) {
        const Schema& all = destination.schema();
        data =
            name_by_position(destination, data, copy.columns.empty() ? all : listed_columns(all, copy.columns), false);
    }
    if (!copy.validate_rows) return copy_result(write_table(execution, object, data, write));

    if (*copy.validate_rows >= 0) data = resolved::limit(data, *copy.validate_rows);
    const Evolution evolution;
    table::Metadata metadata = table.snapshot->metadata();
    metadata.schema = fitting_schema(destination, data->schema(), evolution, wants_evolution(execution, write.options));
    Destination evolved(execution, table.name, object.entry.format, std::move(metadata));
    evolved.fill_missing_fields();
    const resolved::PlanPtr rows =
        execution.materialize(evolved.checked(evolved.complete(data, Matching::ByName))).plan;
    constexpr int64_t kPreviewRows = 50;
    return rows_result(rows->schema(), execution.collect(resolved::limit(rows, kPreviewRows)));
}

}  // namespace lochan::session
