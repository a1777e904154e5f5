#pragma once

#include "cli/command.h"

namespace lochan::cli {

/// `lochan completion SHELL`. It looks at the others, and at the options that all of them take, only when it runs.
Command completion_command(const std::vector<Command>& commands, const std::vector<Option>& common_options);

}  // namespace lochan::cli
