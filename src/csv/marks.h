#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace lochan::csv {

/// Where any of four bytes stand in a text, found with the widest vectors that the processor has.
class Marks {
public:
    Marks() = default;
    /// `text` must be followed by `records::kBlockPadding` readable bytes.
    Marks(std::string_view text, std::array<char, 4> wanted);

    /// The first mark at or after `position`. The end of the text is marked too.
    size_t next(size_t position) const {
        static_assert(std::endian::native == std::endian::little);
        for (;;) {
            uint64_t word = 0;
            std::memcpy(&word, bits_.data() + position / 8, sizeof word);
            word >>= position % 8;
            if (word != 0) [[likely]] {
                return position + std::countr_zero(word);
            }
            position += 64 - position % 8;
        }
    }

private:
    std::vector<uint8_t> bits_;
};

}  // namespace lochan::csv
