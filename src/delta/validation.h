#pragma once

#include "delta/schema.h"
#include "table/metadata.h"

namespace lochan::delta {

/// Fails unless a Delta table can have these columns, partitions and clustering keys.
void validate(const table::Metadata& metadata, Mapping mapping);

}  // namespace lochan::delta
