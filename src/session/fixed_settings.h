#pragma once

#include <string_view>

namespace lochan::session {

/// Refuses a value that changes Spark's answers and that Lochan would ignore.
void require_supported_setting(std::string_view key, std::string_view value);

}  // namespace lochan::session
