#include "diff/columns.h"

#include <algorithm>

namespace lochan::diff {
namespace {

/// Delta's physical names outlast the switch to column mapping; Iceberg has only ids.
bool has_same_identity(const Field& before, const Field& after) {
    if (before.physical_name.empty() && after.physical_name.empty()) return before.id && before.id == after.id;
    return before.stored_name() == after.stored_name();
}

bool has_same_name(const Field& before, const Field& after) { return equals_ignore_case(before.name, after.name); }

}  // namespace

std::vector<ColumnPair> pair_columns(const Schema& before, const Schema& after) {
    std::vector<ColumnPair> pairs;
    for (const Field& field : after) pairs.push_back({.after = field, .after_position = pairs.size()});

    std::vector<bool> is_paired(before.size());
    for (const auto matches : {has_same_identity, has_same_name}) {
        for (size_t i = 0; i < before.size(); ++i) {
            const auto pair = std::ranges::find_if(pairs, [&](const ColumnPair& candidate) {
                return !candidate.before && matches(before[i], *candidate.after);
            });
            if (is_paired[i] || pair == pairs.end()) continue;
            pair->before = before[i];
            pair->before_position = i;
            is_paired[i] = true;
        }
    }
    for (size_t i = 0; i < before.size(); ++i) {
        if (!is_paired[i]) pairs.push_back({.before = before[i], .before_position = i});
    }
    return pairs;
}

}  // namespace lochan::diff
