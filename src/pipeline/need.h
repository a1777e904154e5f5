#pragma once

#include "pipeline/workspace.h"

namespace lochan::pipeline {

/// What the command line asks of a table.
enum class Asked : uint8_t { Nothing, Refresh, FullRefresh };

/// Whether a table must be updated, and how much of it can stand.
struct Need {
    /// Why it is out of date; nothing if it is not.
    std::optional<std::string> reason;
    /// Why its rows and its streams' positions are forgotten.
    std::optional<std::string> starts_over;
    /// Why its whole query cannot be refreshed from its inputs' changes. Set if `starts_over` is.
    std::optional<std::string> must_recompute;
    /// With their present marks.
    Inputs inputs;
};

/// From listings and marks alone. A table in `workspace.planned` counts as changed. Fails if the table holds rows that
/// are not the pipeline's.
Need need_of(Workspace& workspace, const Dataset& dataset, const Survey& survey, Asked asked);

/// The same input among those of an earlier run; null if it was not one.
const Input* find_input(const Inputs& earlier, const Input& input);

}  // namespace lochan::pipeline
