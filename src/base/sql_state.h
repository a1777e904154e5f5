#pragma once

#include <string_view>

namespace lochan {

/// Spark's SQLSTATE for an error class, with or without its subclass. Empty for a class that has none.
std::string_view sql_state_of(std::string_view error_class);

}  // namespace lochan
