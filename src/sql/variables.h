#pragma once

#include "sql/parser.h"

namespace lochan::sql {

/// Puts the value of the setting `key` in place of each `${key}`, in quotes and comments too, as Spark does before it
/// parses a statement. A setting without a value gives no text.
std::string substitute_variables(std::string_view text, const ParseOptions& options);

}  // namespace lochan::sql
