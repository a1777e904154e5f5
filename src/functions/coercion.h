#pragma once

#include <optional>
#include <span>

#include "base/types.h"

namespace lochan::functions {

/// The type in which values of both meet, as in UNION, CASE and `coalesce`; nothing if there is none. Nested types
/// widen part by part.
std::optional<Type> common_type(const Type& a, const Type& b, bool ansi);
/// VOID for no types.
std::optional<Type> common_type(std::span<const Type> types, bool ansi);

/// The same, but a string meets only strings, as in VALUES and `greatest`.
std::optional<Type> common_type_without_strings(std::span<const Type> types, bool ansi);

/// The common type that loses no precision: integers meet only decimals that hold them, and decimals only their equals.
std::optional<Type> tightest_common_type(const Type& a, const Type& b, bool ansi);

/// The type in which `a = b` compares, unless a side is a literal.
std::optional<Type> comparison_type(const Type& a, const Type& b, bool ansi);

/// The decimal that Spark reads a number of this type as: DECIMAL(10,0) for INT.
Type decimal_type_for(const Type& numeric);

/// Whether values can be sorted and compared: all but maps, variants and calendar intervals, at any depth.
bool is_orderable(const Type& type);

}  // namespace lochan::functions
