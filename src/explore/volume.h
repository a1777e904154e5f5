#pragma once

#include "explore/json.h"
#include "session/session.h"
#include "storage/storage.h"

namespace lochan::explore {

/// A volume's files, by paths relative to it. No path reaches outside, whether by `..` or through a symbolic link.
class Volume {
public:
    static constexpr uint64_t kMostUploadBytes = uint64_t{4} << 30;

    /// Calls its argument with each piece of a file, and throws if the file does not arrive whole.
    using Content = std::function<void(const std::function<void(std::string_view bytes)>&)>;

    Volume(session::Session& session, const Name& name);

    /// The volume, and what one of its folders holds; the top one for "".
    Json list(const std::string& folder) const;
    /// The file appears whole or not at all. One that is too large, or exists, is refused before `content` is called.
    void upload(const std::string& path, uint64_t size, bool replace, const Content& content) const;
    void remove(const std::string& path) const;
    /// The absolute path.
    std::string locate(const std::string& path) const;

private:
    std::shared_ptr<storage::Storage> storage_;
    std::string location_;
    bool is_external_ = false;
};

}  // namespace lochan::explore
