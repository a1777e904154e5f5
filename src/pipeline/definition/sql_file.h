#pragma once

#include "pipeline/definition/declarations.h"

namespace lochan::pipeline {

/// Declares what a SQL file does. Its SET and USE statements hold from where they stand to the end of the file.
void read_sql_file(const std::string& file, std::string_view text, Declarations& declarations);

}  // namespace lochan::pipeline
