#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/text.h"

namespace lochan::session {

/// Immutable things by name, in any case. Any thread may call.
template <class T>
class Registry {
public:
    using Pointer = std::shared_ptr<const T>;

    Pointer find(std::string_view name) const {
        const std::lock_guard lock(mutex_);
        const auto found = items_.find(name);
        return found == items_.end() ? nullptr : found->second;
    }

    /// False, and nothing changes, if the name is taken and `replace` is not set.
    bool put(const std::string& name, Pointer item, bool replace = true) {
        const std::lock_guard lock(mutex_);
        if (!replace && items_.contains(name)) return false;
        items_[name] = std::move(item);
        return true;
    }

    bool erase(const std::string& name) {
        const std::lock_guard lock(mutex_);
        return items_.erase(name) != 0;
    }

    /// In order, and in lower case.
    std::vector<std::string> names() const {
        const std::lock_guard lock(mutex_);
        std::vector<std::string> names;
        for (const auto& item : items_) names.push_back(ascii_lower(item.first));
        return names;
    }

private:
    mutable std::mutex mutex_;
    std::map<std::string, Pointer, LessIgnoreCase> items_;
};

}  // namespace lochan::session
