#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct roaring64_bitmap_s;

namespace lochan::table {

/// Positions of rows in a file, stored as both formats store deletion vectors. Any number of threads may read it.
class RowSet {
public:
    /// In a file, a vector stands between its size and its checksum.
    static constexpr size_t kFrameBytes = 8;

    RowSet();
    /// Both give nothing if the bytes are damaged.
    static std::optional<RowSet> deserialize(std::string_view bytes);
    static std::optional<RowSet> from_frame(std::string_view frame);

    void add(std::span<const uint64_t> positions);
    void add(const RowSet& other);
    bool contains(uint64_t position) const;
    uint64_t size() const;
    /// Rising.
    std::vector<uint64_t> positions() const;

    std::string serialize();
    std::string to_frame();

private:
    struct Free {
        void operator()(roaring64_bitmap_s* bitmap) const;
    };
    std::unique_ptr<roaring64_bitmap_s, Free> bitmap_;
};

/// The first four bytes.
uint32_t read_big_endian(std::string_view bytes);
void append_big_endian(std::string& out, uint32_t value);

}  // namespace lochan::table
