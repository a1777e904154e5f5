#include "storage/links.h"

#include <filesystem>

namespace lochan::storage {

bool leads_through_link(const std::string& root, const std::string& path) {
    std::error_code missing;
    for (std::filesystem::path step = path; step.native().size() > root.size(); step = step.parent_path()) {
        if (std::filesystem::is_symlink(step, missing)) return true;
    }
    return false;
}

}  // namespace lochan::storage
