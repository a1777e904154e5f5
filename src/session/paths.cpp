#include "session/paths.h"

#include <filesystem>

#include "base/error.h"

namespace lochan::session {

std::string absolute_path(std::string_view path) {
    if (path.empty()) fail("INVALID_EMPTY_LOCATION", "A path cannot be empty.");
    if (path.starts_with("file:")) {
        path.remove_prefix(std::string_view("file:").size());
        while (path.starts_with("//")) path.remove_prefix(1);
    }
    std::string result(path);
    if (path.starts_with('/') || path.find("://") == std::string_view::npos) {
        result = std::filesystem::absolute(path).lexically_normal().string();
    }
    while (result.size() > 1 && result.ends_with('/')) result.pop_back();
    return result;
}

std::string shown_path(const std::string& path) { return path.starts_with('/') ? "file:" + path : path; }

bool is_within(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

}  // namespace lochan::session
