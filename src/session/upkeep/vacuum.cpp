#include "session/paths.h"
#include "session/statements.h"

namespace lochan::session {

Result run(Execution& execution, const plan::Vacuum& vacuum) {
    const OpenTable table = execution.open_table(vacuum.table, "VACUUM");
    const bool lite =
        vacuum.mode == plan::Vacuum::Mode::Lite ||
        (vacuum.mode == plan::Vacuum::Mode::Default && execution.flag("spark.databricks.delta.vacuum.lite.enabled"));
    std::vector<std::string> paths = table.table->vacuum({vacuum.retain_hours, vacuum.dry_run, lite});
    if (!vacuum.dry_run) paths = {table.table->location()};
    std::vector<Row> rows;
    rows.reserve(paths.size());
    for (const std::string& path : paths) rows.push_back({shown_path(path)});
    return rows_result(string_columns({"path"}), std::move(rows));
}

}  // namespace lochan::session
