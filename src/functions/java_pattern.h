#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lochan::functions {

/// Rewrites a pattern of java.util.regex as one of PCRE2, in UTF mode, that matches the same and has the same groups.
/// Nothing if Java rejects it, though PCRE2 may still find other faults. What has no equal there is refused.
std::optional<std::string> translate_java_pattern(std::string_view pattern);

}  // namespace lochan::functions
