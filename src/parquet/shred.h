#pragma once

#include "engine/chunk.h"
#include "parquet/layout.h"

namespace lochan::parquet {

/// Rows of a chunk that go to one file.
struct Slice {
    std::shared_ptr<const engine::Chunk> chunk;
    /// Empty if all do.
    std::vector<uint32_t> rows;

    size_t size() const { return rows.empty() ? chunk->rows() : rows.size(); }
};

/// An entry for each value, NULL or empty list of a leaf. A kind of level that cannot exceed 0 is left empty, and
/// `definitions` may be while each entry has a value.
struct Levels {
    size_t count = 0;
    std::vector<uint8_t> definitions;
    std::vector<uint8_t> repetitions;
};

/// Where a slice's values of one leaf are.
struct LeafRows {
    engine::Vector vector;
    size_t count;
    /// Empty if they are the first `count` rows.
    std::vector<uint32_t> rows;
};

/// Appends the slice's levels for the leaf, and finds its values that are not NULL.
LeafRows shred(const Slice& slice, const Leaf& leaf, Levels& levels);

}  // namespace lochan::parquet
