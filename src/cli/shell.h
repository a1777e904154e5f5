#pragma once

#include "cli/result_output.h"

namespace lochan::cli {

/// Reads statements from the terminal until its end, or `exit`. Gives the exit status.
int run_shell(session::Session& session, Format format);

}  // namespace lochan::cli
