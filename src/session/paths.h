#pragma once

#include <string>
#include <string_view>

namespace lochan::session {

/// Absolute, without `file:`, `.`, `..` or a slash at the end. Other URLs only lose that slash.
std::string absolute_path(std::string_view path);

/// As Spark shows a location: `file:/data/t`.
std::string shown_path(const std::string& path);

/// Whether `path` is `folder` or lies inside it.
bool is_within(std::string_view path, std::string_view folder);

}  // namespace lochan::session
