#pragma once

#include <string>

#include "engine/chunk.h"

namespace lochan::session {

struct ShowOptions {
    size_t max_rows = 20;
    /// Longer cells are cut, and all are aligned right. 0 keeps them whole, aligned left.
    int truncate = 20;
    bool vertical = false;
    std::string time_zone = "UTC";
};

struct ShownRows {
    /// The header, then each row.
    std::vector<std::vector<std::string>> cells;
    bool has_more = false;
};

/// The cells that `show` lays out. Reads at most one chunk past `max_rows`.
ShownRows shown_rows(const Schema& schema, engine::Source& rows, const ShowOptions& options);

/// Spark's `showString`.
std::string show(const Schema& schema, engine::Source& rows, const ShowOptions& options);

}  // namespace lochan::session
