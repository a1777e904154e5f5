#include "parquet/run_length.h"

#include <cstring>

#include "parquet/thrift.h"

namespace lochan::parquet {
namespace {

/// Values are packed in groups of this many.
constexpr size_t kGroup = 8;

template <class T>
void pack(std::string& out, std::span<const T> values, int bit_width) {
    const size_t start = out.size();
    const size_t bytes = (values.size() + kGroup - 1) / kGroup * bit_width;
    out.resize(start + bytes + sizeof(uint64_t));
    char* next = out.data() + start;
    uint64_t pending = 0;
    int bits = 0;
    for (const T value : values) {
        pending |= uint64_t{value} << bits;
        bits += bit_width;
        if (bits >= 32) {
            std::memcpy(next, &pending, sizeof(uint32_t));
            next += sizeof(uint32_t);
            pending >>= 32;
            bits -= 32;
        }
    }
    std::memcpy(next, &pending, sizeof(uint32_t));
    out.resize(start + bytes);
}

template <class T>
void encode_runs(std::string& out, std::span<const T> values, int bit_width) {
    constexpr size_t kShortestRun = 16;
    size_t written = 0;
    const auto pack_up_to = [&](size_t end) {
        if (end == written) return;
        append_varint(out, (end - written + kGroup - 1) / kGroup << 1 | 1);
        pack(out, values.subspan(written, end - written), bit_width);
    };
    // A repeated run can start only after whole groups.
    for (size_t start = 0; start < values.size();) {
        const uint32_t value = values[start];
        size_t end = start + 1;
        while (end < values.size() && values[end] == value) ++end;
        if (end - start < kShortestRun) {
            start += kGroup;
            continue;
        }
        pack_up_to(start);
        append_run(out, value, end - start, bit_width);
        start = written = end;
    }
    pack_up_to(values.size());
}

}  // namespace

void append_run(std::string& out, uint32_t value, size_t count, int bit_width) {
    append_varint(out, count << 1);
    out.append(reinterpret_cast<const char*>(&value), (bit_width + 7) / 8);
}

void append_runs(std::string& out, std::span<const uint8_t> values, int bit_width) {
    encode_runs(out, values, bit_width);
}
void append_runs(std::string& out, std::span<const uint32_t> values, int bit_width) {
    encode_runs(out, values, bit_width);
}
void append_packed(std::string& out, std::span<const uint8_t> values, int bit_width) { pack(out, values, bit_width); }

}  // namespace lochan::parquet
