#pragma once

#include "functions/families/arguments.h"

/// What the aggregate families share.
namespace lochan::functions {

/// A copy of the call whose aggregates see only the rows in which none of `values` is NULL.
Call without_nulls(const Call& call, const Exprs& values);

/// The group's values other than NULL, as an array; NULL if there are none.
ExprPtr collect(const Call& call, const ExprPtr& value, std::vector<resolved::SortKey> order_by = {});

/// The elements in one row of a vector that `collect` made; none if it is NULL.
template <class T>
std::span<const T> items_at(const engine::Vector& arrays, size_t row) {
    if (arrays.is_null(row)) return {};
    const engine::ListSlot slot = arrays.data<engine::ListSlot>()[row];
    return {arrays.child(0).data<T>() + slot.offset, slot.length};
}

/// Leaves a first argument that is a number, a date, a timestamp or an interval, and casts any other to DOUBLE.
Type coerce_to_measurable(Call& call);
/// Such a value as a DOUBLE in its own units, and back, cutting off a fraction that the type cannot hold.
ExprPtr as_double_value(const Context& context, const ExprPtr& value);
Value from_double_value(double number, const Type& type);

/// Shows the call as `name([DISTINCT] arguments)suffix`, and then its FILTER.
void show_aggregate(Call& call, std::string_view name, const Exprs& arguments, std::string_view suffix = {});

}  // namespace lochan::functions
