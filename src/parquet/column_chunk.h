#pragma once

#include "parquet/shred.h"
#include "parquet/writer.h"

namespace lochan::parquet {

/// One leaf of one row group, encoded.
struct ColumnChunk {
    /// The pages. Emptied once written.
    std::string bytes;
    uint64_t uncompressed_bytes = 0;
    /// The size of the dictionary page, which comes first; 0 if there is none.
    uint64_t dictionary_bytes = 0;
    LeafStatistics statistics;
    /// The bounds as the footer holds them, if it should.
    std::optional<std::pair<std::string, std::string>> stored_bounds;
};

ColumnChunk encode_column(std::span<const Slice> slices, const Leaf& leaf, Codec codec);

/// A file's statistics for a leaf start as these, and each row group's are added.
LeafStatistics no_statistics(const Leaf& leaf);
void add_to(LeafStatistics& total, const LeafStatistics& part);

}  // namespace lochan::parquet
