#pragma once

#include "parquet/column_chunk.h"

namespace lochan::parquet {

struct RowGroup {
    uint64_t rows = 0;
    std::vector<ColumnChunk> columns;
};

RowGroup encode_row_group(std::span<const Slice> slices, const Layout& layout, Codec codec);

/// Lays encoded row groups, and then a footer, into one file.
class FileBuilder {
public:
    using Output = std::function<void(std::string_view bytes)>;

    FileBuilder(const Layout& layout, Codec codec, Output output);

    void append(RowGroup group);
    /// Writes the footer. The result lacks the path and the partition.
    WrittenFile finish();

    uint64_t size() const { return file_.size; }
    uint64_t rows() const { return file_.rows; }

private:
    void write(std::string_view bytes);
    std::string footer() const;

    const Layout& layout_;
    Codec codec_;
    Output output_;
    std::vector<RowGroup> groups_;
    WrittenFile file_;
};

}  // namespace lochan::parquet
