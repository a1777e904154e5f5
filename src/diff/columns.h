#pragma once

#include <optional>
#include <vector>

#include "base/types.h"

namespace lochan::diff {

/// One column as two versions of a table have it. At least one side is set.
struct ColumnPair {
    std::optional<Field> before;
    std::optional<Field> after;
    /// Positions in the two schemas, for the sides that are set.
    size_t before_position = 0;
    size_t after_position = 0;

    const Field& latest() const { return after ? *after : *before; }
    bool is_shared() const { return before && after; }
    bool is_renamed() const { return is_shared() && before->name != after->name; }
    bool is_retyped() const { return is_shared() && before->type != after->type; }
};

/// The columns of `after` in their order, then those that only `before` has. They are matched by the identity that
/// a rename keeps, and those left over by name.
std::vector<ColumnPair> pair_columns(const Schema& before, const Schema& after);

}  // namespace lochan::diff
