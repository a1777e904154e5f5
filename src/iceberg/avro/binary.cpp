#include "iceberg/avro/binary.h"

namespace lochan::iceberg::avro {

void Decoder::expect(bool is_of_kind) {
    if (!is_of_kind) throw Malformed("a field has the wrong type");
}

int64_t Decoder::read_long() {
    uint64_t zigzag = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const auto byte = static_cast<uint8_t>(read_fixed(1)[0]);
        zigzag |= uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return static_cast<int64_t>((zigzag >> 1U) ^ (0 - (zigzag & 1U)));
    }
    throw Malformed("a number is too long");
}

std::string_view Decoder::read_fixed(size_t size) {
    if (size > rest_.size()) throw Malformed("it ends too soon");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
}

size_t Decoder::block_count() {
    const int64_t count = read_long();
    // A negative count is followed by the block's size in bytes.
    if (count < 0) read_long();
    const uint64_t items = count < 0 ? 0 - static_cast<uint64_t>(count) : static_cast<uint64_t>(count);
    if (items > rest_.size()) throw Malformed("a list is longer than the file");
    return items;
}

const Node* Decoder::enter(const Node& node) {
    if (node.kind != Kind::Union) return node.kind == Kind::Null ? nullptr : &node;
    const auto branch = static_cast<size_t>(read_long());
    if (branch >= node.children.size()) throw Malformed("a value is of none of its possible types");
    return enter(node.children[branch]);
}

int64_t Decoder::integer(const Node& node) {
    expect(node.kind == Kind::Int || node.kind == Kind::Long || node.kind == Kind::Enum);
    return read_long();
}

bool Decoder::boolean(const Node& node) {
    expect(node.kind == Kind::Boolean);
    return read_fixed(1)[0] != 0;
}

std::string_view Decoder::bytes(const Node& node) {
    if (node.kind == Kind::Fixed) return read_fixed(node.size);
    expect(node.kind == Kind::Bytes);
    return read_bytes();
}

Value Decoder::scalar(const Node& node) {
    switch (node.kind) {
        case Kind::Boolean: return boolean(node);
        case Kind::Float: return double{load<float>(read_fixed(sizeof(float)))};
        case Kind::Double: return load<double>(read_fixed(sizeof(double)));
        case Kind::Bytes:
        case Kind::Fixed: return bytes(node);
        default: return integer(node);
    }
}

void Decoder::skip(const Node& node) {
    if (node.kind == Kind::Record) {
        fields(node, [&](int32_t /*id*/, const Node& field) { skip(field); });
    } else if (node.kind == Kind::Array) {
        items(node, [&](const Node& item) { skip(item); });
    } else if (node.kind == Kind::Map) {
        for (size_t count = block_count(); count > 0; count = block_count()) {
            for (; count > 0; --count) {
                read_bytes();
                if (const Node* value = enter(node.children[0])) skip(*value);
            }
        }
    } else {
        scalar(node);
    }
}

void Encoder::write_long(int64_t value) {
    uint64_t zigzag = (static_cast<uint64_t>(value) << 1U) ^ (value < 0 ? UINT64_MAX : 0);
    for (; zigzag >= 0x80; zigzag >>= 7U) bytes_ += static_cast<char>(zigzag | 0x80U);
    bytes_ += static_cast<char>(zigzag);
}

void Encoder::write_bytes(std::string_view bytes) {
    write_long(static_cast<int64_t>(bytes.size()));
    write_fixed(bytes);
}

bool Encoder::write_presence(bool present) {
    write_long(present ? 1 : 0);
    return present;
}

}  // namespace lochan::iceberg::avro
