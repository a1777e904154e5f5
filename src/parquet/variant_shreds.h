#pragma once

#include "engine/kernel.h"

namespace lochan::parquet {

/// Puts a VARIANT together again from `stored`, the struct of `metadata`, `value` and `typed_value` that a file holds.
std::shared_ptr<const engine::Kernel> unshredding_kernel(const Type& stored);

}  // namespace lochan::parquet
