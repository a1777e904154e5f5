#pragma once

#include <string>

namespace lochan::storage {

/// Whether `path`, or a folder between `root` and it, is a symbolic link on the local disk. What cleans up under `root`
/// must leave such a path alone, since the file may be anybody's.
bool leads_through_link(const std::string& root, const std::string& path);

}  // namespace lochan::storage
