#pragma once

#include <filesystem>

#include "base/text.h"

namespace lochan::testing {

/// An empty folder, removed with all in it when this goes.
class ScratchFolder {
public:
    ScratchFolder() { std::filesystem::create_directories(path_); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { std::filesystem::remove_all(path_); }

    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const { return fmt("{}/{}", path_, name); }

private:
    std::string path_ = std::filesystem::temp_directory_path() / ("lochan-test-" + random_uuid());
};

}  // namespace lochan::testing
