#pragma once

#include "engine/chunk.h"

namespace lochan::engine {

/// The columns of two chunks of as many rows, without copying their values.
Chunk side_by_side(Chunk left, Chunk right);

}  // namespace lochan::engine
