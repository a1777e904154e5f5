#pragma once

#include "explore/stored_rows.h"

namespace lochan::explore {

/// An error and where it is. Offsets count UTF-16 units of the script, as the editor does.
struct ScriptError {
    Error error;
    size_t begin = 0;
    size_t end = 0;
};

struct ScriptOutcome {
    /// Those that ran to their end.
    size_t statements = 0;
    /// Of the last statement, if it gave any columns.
    std::shared_ptr<StoredRows> rows;
    std::optional<ScriptError> failure;
};

/// Runs statements up to the first that fails. With `only_queries`, any other kind fails without running.
ScriptOutcome run_script(session::Session& session, std::string_view script, bool only_queries);

/// The first error that shows without running anything. Names are looked up only in the queries before the first other
/// statement, which may change what they mean.
std::optional<ScriptError> check_script(session::Session& session, std::string_view script);

}  // namespace lochan::explore
