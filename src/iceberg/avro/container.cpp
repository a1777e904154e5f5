#include "iceberg/avro/container.h"

#include <nlohmann/json.hpp>

#include "iceberg/avro/compression.h"

namespace lochan::iceberg::avro {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr size_t kMarkerBytes = 16;
constexpr size_t kBlockBytes = size_t{256} << 10U;

}  // namespace

FileReader::FileReader(std::string_view bytes) : input_(bytes) {
    if (!bytes.starts_with(kMagic)) throw Malformed("it is not an Avro file");
    input_.read_fixed(kMagic.size());
    for (size_t count = input_.block_count(); count > 0; count = input_.block_count()) {
        for (; count > 0; --count) {
            const std::string key(input_.read_bytes());
            metadata_[key] = input_.read_bytes();
        }
    }
    marker_ = input_.read_fixed(kMarkerBytes);
}

void FileReader::read_records(const std::function<void(Decoder&, const Node&)>& read) {
    const Node schema = parse_schema(nlohmann::json::parse(lookup(metadata_, "avro.schema").value_or("")));
    const std::string codec = lookup(metadata_, "avro.codec").value_or("null");
    while (!input_.at_end()) {
        const auto count = static_cast<uint64_t>(input_.read_long());
        const std::string block = decompress(codec, input_.read_bytes());
        if (input_.read_fixed(kMarkerBytes) != marker_) throw Malformed("a block does not end in the file's marker");
        if (count > block.size()) throw Malformed("a block is too short for its records");
        Decoder records(block);
        for (uint64_t i = 0; i < count; ++i) read(records, schema);
        if (!records.at_end()) throw Malformed("a block holds more than its records");
    }
}

std::string encode_file(const std::string& schema, Properties metadata, size_t count,
                        const std::function<void(Encoder&, size_t)>& write) {
    metadata["avro.schema"] = schema;
    metadata["avro.codec"] = "deflate";
    const std::string marker = replace_all(random_uuid(), "-", "").substr(kMarkerBytes);
    Encoder file;
    file.write_fixed(kMagic);
    file.write_array(metadata, [&](const auto& entry) {
        file.write_bytes(entry.first);
        file.write_bytes(entry.second);
    });
    file.write_fixed(marker);
    for (size_t next = 0; next < count;) {
        const size_t first = next;
        Encoder block;
        while (next < count && block.bytes().size() < kBlockBytes) write(block, next++);
        file.write_long(static_cast<int64_t>(next - first));
        file.write_bytes(deflate_block(block.bytes()));
        file.write_fixed(marker);
    }
    return file.bytes();
}

}  // namespace lochan::iceberg::avro
