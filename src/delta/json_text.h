#pragma once

#include "base/types.h"
#include "base/value.h"

namespace lochan::delta {

void append_json_string(std::string& out, std::string_view text);

/// A value as the log spells it. A struct's NULL fields are left out; a map's keys must be strings. Times are cut to
/// milliseconds. What JSON cannot hold (NaN, infinities, binary, variants) becomes null.
void append_json(std::string& out, const Value& value, const Type& type);

}  // namespace lochan::delta
