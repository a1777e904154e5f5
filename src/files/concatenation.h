#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/chunk.h"

namespace lochan::files {

/// The rows of one file after another. `open` takes an index in `sizes`; any thread may call it.
std::unique_ptr<engine::Source> concatenate(std::vector<uint64_t> sizes,
                                            std::function<std::unique_ptr<engine::Source>(size_t)> open);

}  // namespace lochan::files
