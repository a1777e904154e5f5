#pragma once

#include "engine/chunk.h"

struct ArrowArray;

namespace lochan::engine {

/// Copies a chunk into a struct array of Arrow's C data interface. Each column keeps the form that Vector describes,
/// but decimals have 128 bits and calendar intervals count nanoseconds.
void export_chunk(const Chunk& chunk, ArrowArray& array);

}  // namespace lochan::engine
