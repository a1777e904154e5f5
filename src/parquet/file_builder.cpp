#include "parquet/file_builder.h"

#include "parquet/thrift.h"

namespace lochan::parquet {
namespace {

void flatten(const Element& element, std::vector<const Element*>& flat) {
    flat.push_back(&element);
    for (const Element& child : element.children) flatten(child, flat);
}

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

void write_row_group(ThriftWriter& out, const RowGroup& group, const Layout& layout, Codec codec, uint64_t start) {
    uint64_t offset = start;
    uint64_t uncompressed_bytes = 0;
    out.struct_list(1, group.columns.size(), [&](ThriftWriter& chunk, size_t i) {
        const ColumnChunk& column = group.columns[i];
        chunk.i64(2, offset);
        chunk.structure(3,
                        [&](ThriftWriter& details) { write_column(details, column, layout.leaves[i], codec, offset); });
        offset += column.statistics.compressed_bytes;
        uncompressed_bytes += column.uncompressed_bytes;
    });
    out.i64(2, uncompressed_bytes);
    out.i64(3, group.rows);
    out.i64(5, start);
    out.i64(6, offset - start);
}

void add_to(LeafStatistics& total, const LeafStatistics& part) {
    total.values += part.values;
    total.nulls += part.nulls;
    total.nans += part.nans;
    total.compressed_bytes += part.compressed_bytes;
    if (part.min.is_null()) return;
    if (total.min.is_null() || part.min < total.min) total.min = part.min;
    if (total.max < part.max) total.max = part.max;
}

}  // namespace

RowGroup encode_row_group(std::span<const Slice> slices, const Layout& layout, Codec codec) {
    RowGroup group;
    for (const Slice& slice : slices) group.rows += slice.size();
    for (const Leaf& leaf : layout.leaves) group.columns.push_back(encode_column(slices, leaf, codec));
    return group;
}

FileBuilder::FileBuilder(const Layout& layout, Codec codec, Output output)
    : layout_(layout), codec_(codec), output_(std::move(output)) {
    for (const Leaf& leaf : layout.leaves) {
        LeafStatistics& statistics = file_.leaves.emplace_back();
        for (const Leaf::Step& step : leaf.steps) statistics.path.push_back(step.index);
        statistics.repeated = leaf.max_repetition != 0;
    }
    write(kMagic);
}

void FileBuilder::write(std::string_view bytes) {
    output_(bytes);
    file_.size += bytes.size();
}

void FileBuilder::append(RowGroup group) {
    file_.row_group_offsets.push_back(static_cast<int64_t>(file_.size));
    file_.rows += group.rows;
    for (size_t i = 0; i < group.columns.size(); ++i) {
        write(group.columns[i].bytes);
        std::string().swap(group.columns[i].bytes);
        add_to(file_.leaves[i], group.columns[i].statistics);
    }
    groups_.push_back(std::move(group));
}

std::string FileBuilder::footer() const {
    std::vector<const Element*> elements;
    flatten(layout_.root, elements);
    std::string bytes;
    ThriftWriter::write(bytes, [&](ThriftWriter& out) {
        out.i32(1, 1);
        out.struct_list(2, elements.size(),
                        [&](ThriftWriter& element, size_t i) { write_element(element, *elements[i], i == 0); });
        out.i64(3, file_.rows);
        out.struct_list(4, groups_.size(), [&](ThriftWriter& group, size_t i) {
            write_row_group(group, groups_[i], layout_, codec_, file_.row_group_offsets[i]);
        });
        if (!layout_.spark_schema.empty()) {
            out.struct_list(5, 1, [&](ThriftWriter& entry, size_t) {
                entry.binary(1, kSparkSchemaKey);
                entry.binary(2, layout_.spark_schema);
            });
        }
        // Java's reader ignores the bounds of strings unless this has the form "NAME version N".
        out.binary(6, "lochan version " LOCHAN_VERSION);
        out.struct_list(7, layout_.leaves.size(), [](ThriftWriter& order, size_t) { order.structure(1); });
    });
    return bytes;
}

WrittenFile FileBuilder::finish() {
    std::string tail = footer();
    const uint32_t length = tail.size();
    tail.append(reinterpret_cast<const char*>(&length), sizeof length);
    write(tail.append(kMagic));
    return std::move(file_);
}

}  // namespace lochan::parquet
