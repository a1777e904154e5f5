#pragma once

#include "functions/call.h"

namespace lochan::functions {

/// What TIMESTAMP means, by `spark.sql.timestampType`.
Type default_timestamp_type(const Context& context);

/// 'epoch', 'now', 'today', 'tomorrow' or 'yesterday' as a date or a timestamp, which only constants may spell so.
std::optional<Value> special_datetime(const Context& context, std::string_view text, const Type& type);

}  // namespace lochan::functions
