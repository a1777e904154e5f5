#include "parquet/footer_parts.h"

namespace lochan::parquet {
namespace {

void write_logical_details(ThriftWriter& out, const Element& element) {
    if (element.logical == Logical::Decimal) {
        out.i32(1, element.scale);
        out.i32(2, element.precision);
    } else if (element.logical == Logical::Timestamp || element.logical == Logical::Time) {
        constexpr int kMicros = 2;
        out.boolean(1, element.adjusted_to_utc);
        out.structure(2, [](ThriftWriter& unit) { unit.structure(kMicros); });
    }
}

void write_column_details(ThriftWriter& out, const ColumnChunk& column, const Leaf& leaf, Codec codec,
                          uint64_t offset) {
    const bool has_dictionary = column.dictionary_bytes != 0;
    std::vector encodings = {static_cast<int32_t>(Encoding::Plain), static_cast<int32_t>(Encoding::Rle)};
    if (has_dictionary) encodings.push_back(static_cast<int32_t>(Encoding::RleDictionary));
    out.i32(1, leaf.physical);
    out.i32_list(2, encodings);
    out.binary_list(3, leaf.names);
    out.i32(4, codec);
    out.i64(5, column.statistics.values);
    out.i64(6, column.uncompressed_bytes);
    out.i64(7, column.statistics.compressed_bytes);
    out.i64(9, offset + column.dictionary_bytes);
    if (has_dictionary) out.i64(11, offset);
    out.structure(12, [&](ThriftWriter& statistics) {
        statistics.i64(3, column.statistics.nulls);
        if (!column.stored_bounds) return;
        statistics.binary(5, column.stored_bounds->second);
        statistics.binary(6, column.stored_bounds->first);
        statistics.boolean(7, true);
        statistics.boolean(8, true);
    });
}

}  // namespace

void write_element(ThriftWriter& out, const Element& element, bool is_root) {
    if (element.physical) out.i32(1, *element.physical);
    if (element.length != 0) out.i32(2, element.length);
    if (!is_root) out.i32(3, element.repetition);
    out.binary(4, element.name);
    if (!element.physical) out.i32(5, element.children.size());
    if (element.converted) out.i32(6, *element.converted);
    if (element.logical == Logical::Decimal) {
        out.i32(7, element.scale);
        out.i32(8, element.precision);
    }
    if (element.id) out.i32(9, *element.id);
    if (element.logical == Logical::None) return;
    out.structure(10, [&](ThriftWriter& logical) {
        logical.structure(static_cast<int>(element.logical),
                          [&](ThriftWriter& details) { write_logical_details(details, element); });
    });
}

void write_column(ThriftWriter& out, const ColumnChunk& column, const Leaf& leaf, Codec codec, uint64_t offset) {
    out.i64(2, offset);
    out.structure(3, [&](ThriftWriter& details) { write_column_details(details, column, leaf, codec, offset); });
}

void write_creator(ThriftWriter& out) {
    // Java's reader ignores the bounds of strings unless this has the form "NAME version N".
    out.binary(6, "lochan version " LOCHAN_VERSION);
}

std::string file_tail(std::string footer) {
    const uint32_t length = footer.size();
    footer.append(reinterpret_cast<const char*>(&length), sizeof length).append(kMagic);
    return footer;
}

}  // namespace lochan::parquet
