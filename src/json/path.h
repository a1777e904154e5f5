#pragma once

#include <optional>
#include <string>
#include <vector>

#include "json/document.h"

namespace lochan::json {

/// A path of `get_json_object`: `$`, then any of `.name`, `['name']`, `[0]` and `[*]`.
class Path {
public:
    struct Step {
        enum class Kind : uint8_t { Member, Element, AllElements };
        Kind kind;
        std::string name;
        size_t index = 0;
    };

    /// Nothing if the text is not a path.
    static std::optional<Path> parse(std::string_view text);

    /// A string's content, or else the JSON that the path leads to; several matches make an array.
    std::optional<std::string> extract(const Node& root) const;

private:
    std::vector<Step> steps_;
};

}  // namespace lochan::json
