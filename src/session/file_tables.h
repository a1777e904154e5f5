#pragma once

#include "files/files.h"
#include "session/execution.h"

/// Plain Parquet, CSV, JSON and text files, with or without a name in the catalog.
namespace lochan::session {

/// Fails with DATA_SOURCE_NOT_FOUND, or refuses a format that Spark has.
files::Format require_file_format(const std::string& name);

/// Adds the session's settings to `read`, and resolves its paths.
files::Read in_session(Execution& execution, files::Read read);
/// The same, and opens it.
resolved::DataSourcePtr open_files(Execution& execution, files::Read read);
resolved::DataSourcePtr open_file_table(Execution& execution, const catalog::Entry& table, const Options& options = {});

/// `read_files(path, option => value ...)`.
files::Read read_files_request(const std::vector<analyzer::Constant>& arguments);
resolved::PlanPtr read_files(Execution& execution, const std::vector<analyzer::Constant>& arguments);

/// The names in `a=1/b=2`, down the first such folders.
std::vector<std::string> discover_partition_columns(storage::Storage& storage, const std::string& folder);

/// A write to the table's folder, for rows with its columns.
files::Write file_table_write(const catalog::Entry& table, const Options& options = {});
/// Fills in the session's settings, and the schema if that is empty, and writes.
files::Written write_files(Execution& execution, const resolved::PlanPtr& rows, files::Write write);

}  // namespace lochan::session
