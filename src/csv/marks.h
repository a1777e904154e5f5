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

    /// Gives the marks from a position on, one by one. Unlike `next`, a step does not wait for the one before it.
    class Cursor {
    public:
        Cursor(const Marks& marks, size_t position) : bits_(marks.bits_.data()), start_(position & ~size_t{7}) {
            load();
            word_ &= UINT64_MAX << position % 8;
        }

        size_t take() {
            while (word_ == 0) {
                start_ += 64;
                load();
            }
            const size_t position = start_ + std::countr_zero(word_);
            word_ &= word_ - 1;
            return position;
        }

    private:
        void load() { std::memcpy(&word_, bits_ + start_ / 8, sizeof word_); }

        const uint8_t* bits_;
        size_t start_;
        uint64_t word_ = 0;
    };

private:
    std::vector<uint8_t> bits_;
};

}  // namespace lochan::csv
