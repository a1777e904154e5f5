#pragma once

#include "analyzer/analysis.h"

/// `window` and `session_window` look like functions, but add a column to the input, and may repeat or drop its rows.
namespace lochan::analyzer {

/// If one of `exprs` calls either, the input with that column among its hidden ones. Sessions are formed within the
/// groups of the other `keys`.
PlanPtr with_time_window(Analysis& analysis, const PlanPtr& input, const plan::Exprs& exprs, const plan::Exprs& keys);

/// For `window`, `session_window` and `window_time`; nullptr for any other function.
ExprPtr resolve_time_window(Analysis& analysis, const plan::Call& call, const Scope& scope);

}  // namespace lochan::analyzer
