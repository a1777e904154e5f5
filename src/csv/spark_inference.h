#pragma once

#include "csv/spark_options.h"

namespace lochan::csv {

/// Spark's type inference, in which each value can only widen its column's type. Start with VOID for each column.
void widen_types(engine::Types& types, std::span<const Cell> record, const SparkOptions& options);
Type merge_types(const Type& a, const Type& b, const SparkOptions& options);

/// Spark's names for a header's fields: `_c3` for one without a name, and a position after each name that repeats.
std::vector<std::string> column_names(const std::vector<std::string>& header, const SparkOptions& options);

}  // namespace lochan::csv
