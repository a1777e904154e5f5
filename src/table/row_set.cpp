#include "table/row_set.h"

#include <roaring/roaring64.h>
#include <zlib.h>

namespace lochan::table {
namespace {

constexpr std::string_view kPortableMagic = "\xD1\xD3\x39\x64";

uint32_t checksum(std::string_view bytes) {
    return static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

uint32_t read_big_endian(std::string_view bytes) {
    uint32_t value = 0;
    for (const char byte : bytes.substr(0, 4)) value = value << 8U | static_cast<uint8_t>(byte);
    return value;
}

void append_big_endian(std::string& out, uint32_t value) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) out += static_cast<char>(value >> shift);
}

void RowSet::Free::operator()(roaring64_bitmap_s* bitmap) const { roaring64_bitmap_free(bitmap); }

RowSet::RowSet() : bitmap_(roaring64_bitmap_create()) {}

std::optional<RowSet> RowSet::deserialize(std::string_view bytes) {
    if (!bytes.starts_with(kPortableMagic)) return std::nullopt;
    bytes.remove_prefix(kPortableMagic.size());
    RowSet rows;
    rows.bitmap_.reset(roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
    const char* reason = nullptr;
    if (!rows.bitmap_ || !roaring64_bitmap_internal_validate(rows.bitmap_.get(), &reason)) return std::nullopt;
    return rows;
}

void RowSet::add(std::span<const uint64_t> positions) {
    roaring64_bitmap_add_many(bitmap_.get(), positions.size(), positions.data());
}

bool RowSet::contains(uint64_t position) const { return roaring64_bitmap_contains(bitmap_.get(), position); }

uint64_t RowSet::size() const { return roaring64_bitmap_get_cardinality(bitmap_.get()); }

std::string RowSet::serialize() {
    roaring64_bitmap_run_optimize(bitmap_.get());
    std::string bytes(kPortableMagic);
    bytes.resize(bytes.size() + roaring64_bitmap_portable_size_in_bytes(bitmap_.get()));
    roaring64_bitmap_portable_serialize(bitmap_.get(), bytes.data() + kPortableMagic.size());
    return bytes;
}

std::optional<RowSet> RowSet::from_frame(std::string_view frame) {
    if (frame.size() < kFrameBytes) return std::nullopt;
    const std::string_view bytes = frame.substr(4, frame.size() - kFrameBytes);
    if (read_big_endian(frame) != bytes.size() || read_big_endian(frame.substr(4 + bytes.size())) != checksum(bytes)) {
        return std::nullopt;
    }
    return deserialize(bytes);
}

std::string RowSet::to_frame() {
    const std::string bytes = serialize();
    std::string frame;
    append_big_endian(frame, static_cast<uint32_t>(bytes.size()));
    frame += bytes;
    append_big_endian(frame, checksum(bytes));
    return frame;
}

void RowSet::add(const RowSet& other) { roaring64_bitmap_or_inplace(bitmap_.get(), other.bitmap_.get()); }

std::vector<uint64_t> RowSet::positions() const {
    std::vector<uint64_t> all(size());
    roaring64_bitmap_to_uint64_array(bitmap_.get(), all.data());
    return all;
}

}  // namespace lochan::table
