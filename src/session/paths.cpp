#include "session/paths.h"

#include <filesystem>

#include "base/error.h"
#include "storage/routing.h"

namespace lochan::session {

std::string absolute_path(std::string_view path) {
    if (path.empty()) fail("INVALID_EMPTY_LOCATION", "A path cannot be empty.");
    if (path.starts_with("file:")) {
        path.remove_prefix(std::string_view("file:").size());
        while (path.starts_with("//")) path.remove_prefix(1);
    }
    std::string result = storage::with_s3_scheme(path);
    if (storage::is_on_s3(result)) {
        constexpr size_t kBucket = std::string_view("s3://").size();
        const size_t key = std::min(result.find('/', kBucket), result.size());
        storage::require_bucket_name(result.substr(kBucket, key - kBucket));
        result = result.substr(0, key) + std::filesystem::path("/." + result.substr(key)).lexically_normal().string();
    } else if (path.starts_with('/') || path.find("://") == std::string_view::npos) {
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
