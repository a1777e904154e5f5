#pragma once

#include "functions/families/arguments.h"

/// What the aggregate families share.
namespace lochan::functions {

/// A copy of the call whose aggregates see only the rows in which none of `values` is NULL.
Call without_nulls(const Call& call, const Exprs& values);

/// The group's values other than NULL, as an array; NULL if there are none.
ExprPtr collect(const Call& call, const ExprPtr& value, std::vector<resolved::SortKey> order_by = {});

/// The doubles in one row of an ARRAY<DOUBLE> vector.
std::span<const double> doubles_at(const engine::Vector& arrays, size_t row);

/// Shows the call as `name([DISTINCT] arguments)suffix`, and then its FILTER.
void show_aggregate(Call& call, std::string_view name, const Exprs& arguments, std::string_view suffix = {});

}  // namespace lochan::functions
