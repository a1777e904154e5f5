#pragma once

#include <map>
#include <memory>

#include "engine/chunk.h"

namespace lochan::records {

/// The chunks that a reader makes.
struct Output {
    std::shared_ptr<const engine::Types> types;
    /// By column: values that are the same in every row, such as the file's name.
    std::map<size_t, Value> constants;

    void fill_constants(engine::Chunk& chunk) const;
};

}  // namespace lochan::records
