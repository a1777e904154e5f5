#include "delta/deletion_vector.h"

#include <roaring/roaring64.h>
#include <zlib.h>

#include <charconv>

#include "delta/paths.h"

namespace lochan::delta {
namespace {

constexpr std::string_view kZ85 =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
constexpr std::string_view kPortableMagic = "\xD1\xD3\x39\x64";
constexpr size_t kEncodedUuidSize = 20;
constexpr char kFileVersion = 1;

uint32_t read_big_endian(std::string_view bytes) {
    uint32_t value = 0;
    for (const char byte : bytes.substr(0, 4)) value = value << 8U | static_cast<uint8_t>(byte);
    return value;
}

void append_big_endian(std::string& out, uint32_t value) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) out += static_cast<char>(value >> shift);
}

std::string z85_encode(std::string_view bytes) {
    std::string text;
    for (; !bytes.empty(); bytes.remove_prefix(4)) {
        const uint32_t word = read_big_endian(bytes);
        for (uint32_t unit = 85 * 85 * 85 * 85; unit > 0; unit /= 85) text += kZ85[word / unit % 85];
    }
    return text;
}

std::string z85_decode(std::string_view text) {
    if (text.size() % 5 != 0 || text.find_first_not_of(kZ85) != std::string_view::npos) {
        fail("DELTA_LOG_FILE_MALFORMED", "The log names a deletion vector by '{}', which is not Z85 text.", text);
    }
    std::string bytes;
    for (; !text.empty(); text.remove_prefix(5)) {
        uint32_t word = 0;
        for (const char digit : text.substr(0, 5)) word = word * 85 + static_cast<uint32_t>(kZ85.find(digit));
        append_big_endian(bytes, word);
    }
    return bytes;
}

std::string encode_uuid(const std::string& uuid) {
    const std::string digits = replace_all(uuid, "-", "");
    std::string bytes;
    for (size_t i = 0; i < digits.size(); i += 8) {
        uint32_t word = 0;
        std::from_chars(digits.data() + i, digits.data() + i + 8, word, 16);
        append_big_endian(bytes, word);
    }
    return z85_encode(bytes);
}

std::string decode_uuid(std::string_view encoded) {
    std::string uuid;
    for (const char byte : z85_decode(encoded)) {
        if (uuid.size() == 8 || uuid.size() == 13 || uuid.size() == 18 || uuid.size() == 23) uuid += '-';
        uuid += fmt("{:02x}", unsigned{static_cast<uint8_t>(byte)});
    }
    return uuid;
}

uint32_t checksum(std::string_view bytes) {
    return static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// In a file, a vector stands between its size and its checksum. Empty if either is wrong.
std::string read_stored(storage::Storage& storage, const std::string& path, const DeletionVector& vector) {
    const auto file = storage.open(path);
    const auto size = static_cast<uint64_t>(vector.size);
    if (size > file->size()) return {};
    std::string frame(size + 8, '\0');
    if (file->read(static_cast<uint64_t>(vector.offset.value_or(0)), frame.data(), frame.size()) != frame.size())
        return {};
    std::string bytes = frame.substr(4, size);
    if (read_big_endian(frame) != size || read_big_endian(frame.substr(size + 4)) != checksum(bytes)) return {};
    return bytes;
}

}  // namespace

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

std::optional<std::string> vector_path(const std::string& location, const DeletionVector& vector) {
    const std::string_view text = vector.path_or_bytes;
    if (vector.storage == 'i') return std::nullopt;
    if (vector.storage == 'p') return resolve_path(location, text);
    if (vector.storage != 'u') refuse(fmt("deletion vectors of the storage type '{}'", vector.storage));
    const size_t prefix = text.size() - std::min(text.size(), kEncodedUuidSize);
    return fmt("{}/{}{}deletion_vector_{}.bin", location, text.substr(0, prefix), prefix == 0 ? "" : "/",
               decode_uuid(text.substr(prefix)));
}

RowSet read_vector(const Site& site, const std::optional<DeletionVector>& vector) {
    if (!vector) return {};
    const auto path = vector_path(site.location, *vector);
    auto rows =
        RowSet::deserialize(path ? read_stored(site.storage(), *path, *vector) : z85_decode(vector->path_or_bytes));
    if (!rows || rows->size() != static_cast<uint64_t>(vector->cardinality)) {
        fail("DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH", "A deletion vector in {} is damaged. Restore it from a backup.",
             path.value_or(site.log_folder()));
    }
    return std::move(*rows);
}

DeletionVector VectorWriter::add(RowSet rows) {
    if (bytes_.empty()) {
        id_ = encode_uuid(random_uuid());
        bytes_ = kFileVersion;
    }
    const std::string bytes = rows.serialize();
    const DeletionVector vector{'u', id_, std::ssize(bytes_), std::ssize(bytes), static_cast<int64_t>(rows.size())};
    append_big_endian(bytes_, static_cast<uint32_t>(bytes.size()));
    bytes_ += bytes;
    append_big_endian(bytes_, checksum(bytes));
    return vector;
}

void VectorWriter::flush(const Site& site, std::vector<std::string>& written) {
    if (bytes_.empty()) return;
    written.push_back(vector_path(site.location, {.path_or_bytes = id_}).value_or(""));
    const auto file = site.storage().create(written.back());
    file->append(bytes_);
    file->finish();
    bytes_.clear();
}

}  // namespace lochan::delta
