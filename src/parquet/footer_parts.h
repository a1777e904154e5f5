#pragma once

#include "parquet/column_chunk.h"
#include "parquet/thrift.h"

/// The fields of parquet.thrift's structs, for new files and patched ones alike.
namespace lochan::parquet {

/// A SchemaElement.
void write_element(ThriftWriter& out, const Element& element, bool is_root);
/// A ColumnChunk whose pages start at `offset`.
void write_column(ThriftWriter& out, const ColumnChunk& column, const Leaf& leaf, Codec codec, uint64_t offset);
/// FileMetaData's `created_by`.
void write_creator(ThriftWriter& out);

/// The footer, then what leads a reader to it.
std::string file_tail(std::string footer);

}  // namespace lochan::parquet
