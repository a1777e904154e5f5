#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/types.h"
#include "base/value.h"
#include "functions/time_zone.h"

/// VARIANT values, each a list of its {value, metadata} bytes. Damaged bytes fail with MALFORMED_VARIANT.
/// variant_encoding.h reads and builds the bytes part by part.
namespace lochan::functions {

std::string variant_to_json(const Value& variant, const TimeZone& zone = {});
/// As `CAST(variant AS STRING)`: JSON, but a string, date or timestamp has no quotes.
std::string variant_to_text(const Value& variant, const TimeZone& zone = {});

/// Nothing if the text is not JSON. A repeated key fails with VARIANT_DUPLICATE_KEY, or else its last value counts.
std::optional<Value> variant_from_json(std::string_view json, bool allow_duplicate_keys = false);

/// Structs, and maps with string keys, become objects.
Value to_variant(const Value& value, const Type& type);

/// As `variant_get` casts. A part that does not fit `to` fails with INVALID_VARIANT_CAST, or else is NULL.
Value from_variant(const Value& variant, const Type& to, const TimeZone& zone, bool fail_on_error);

}  // namespace lochan::functions
