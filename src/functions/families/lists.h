#pragma once

#include <functional>

#include "functions/call.h"

/// Building blocks of the array, map, lambda and generator families.
namespace lochan::functions {

using ExprMaker = std::function<ExprPtr(const ExprPtr&)>;

/// The engine SQL of an array that is written out.
inline constexpr std::string_view kMakeArray = "list_value($*)";

/// An array, never NULL, of elements that all have type `element`.
ExprPtr make_array(Exprs elements, const Type& element);

/// A new parameter for `resolved::lambda`.
ExprPtr new_parameter(const Type& type, bool nullable);

/// Applies `make` to each element; with an index, also to its position as an INT from 0.
ExprPtr transform_elements(const ExprPtr& array, const ExprMaker& make);
ExprPtr transform_indexed(const ExprPtr& array, const std::function<ExprPtr(const ExprPtr&, const ExprPtr&)>& make);
ExprPtr filter_indexed(const ExprPtr& array, const std::function<ExprPtr(const ExprPtr&, const ExprPtr&)>& keep);

/// `use(value)`, which may mention its argument several times and still sees one value.
ExprPtr evaluated_once(const ExprPtr& value, const ExprMaker& use);

/// The value with 0.0 for each -0.0 in it, as Spark gives the members of a set.
ExprPtr with_one_zero(const ExprPtr& value);

/// An array of structs, one field for each array. Shorter arrays are padded with NULL.
ExprPtr zip_arrays(std::span<const std::string> names, const Exprs& arrays);

/// A map as an array of `struct<key, value>`.
ExprPtr entries_of(const ExprPtr& map);
/// Back again, for entries whose keys are known to be distinct and not NULL.
ExprPtr map_of_distinct_entries(const ExprPtr& entries);
/// Back again, failing on a NULL key, and on a repeated one unless the settings let the last win.
ExprPtr map_of_entries(const Call& call, const ExprPtr& entries);

/// The name that a struct's field takes from the expression, if it is a column, a field, a map's value or an alias.
std::optional<std::string> own_name(const ExprPtr& expr);

}  // namespace lochan::functions
