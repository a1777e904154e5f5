#pragma once

#include "lower/lowering.h"

/// Ways to read less than a plan says.
namespace lochan::lower {

/// The relation that gives the plan's output as it is, if the plan only scans a source and renames its columns.
std::optional<std::string> plain_scan_sql(const Plan& plan, engine::Query& query);

/// What a source's Summary says of aggregates over all of `input`.
struct SummaryAnswer {
    /// The value of each aggregate, if all are known.
    std::optional<Row> values;
    /// Otherwise conditions that every row which matters to them meets.
    Exprs filters;
};
SummaryAnswer answer_from_summary(const resolved::Definitions& aggregates, const Plan& input);

/// Conditions that the rows of `large` must meet to match a row of `small`, found by running `small` if that is cheap
/// and pays. All of `conditions` hold for a match; those that read only `small` narrow it.
Exprs filters_by_keys(const Plan& large, const PlanPtr& small, const Exprs& conditions, engine::Engine& engine);

}  // namespace lochan::lower
