#pragma once

#include "cli/result_output.h"

namespace lochan::cli {

struct ScriptOptions {
    Format format = Format::Table;
    bool keep_going = false;
    size_t max_table_rows = SIZE_MAX;
    /// Tell on standard error how long each statement took.
    bool timed = false;
};

/// Runs each statement and prints its result or its error. False if any failed.
bool run_script(session::Session& session, std::string_view script, const ScriptOptions& options);

}  // namespace lochan::cli
