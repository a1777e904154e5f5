#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "records/byte_stream.h"

namespace lochan::records {

inline constexpr size_t kBlockBytes = size_t{2} << 20;
/// Readable bytes after a block's text, so that parsers may load whole words and vectors.
inline constexpr size_t kBlockPadding = 128;

/// Whole lines of a file.
struct Block {
    std::shared_ptr<const void> owner;
    std::string_view text;
    bool is_last = false;

    static Block copy_of(std::string_view text, bool is_last = true);
    /// With U+FFFD for each sequence that is not UTF-8.
    Block repaired() const;
};

/// A text file, read once from its start, without its byte order mark. The bytes are not checked to be UTF-8.
class Input {
public:
    explicit Input(std::unique_ptr<ByteStream> bytes, size_t block_bytes = kBlockBytes);
    Input(storage::Storage& storage, const std::string& path, const std::string& encoding);

    /// The next `length` bytes, or fewer at the end, without taking them. Valid until the next call.
    std::string_view peek(size_t length);
    /// Takes bytes that `peek` has shown.
    void skip(size_t length);
    /// The next lines, which end in `line_end`; if that is empty, in LF, CRLF or CR. The last block may be empty.
    std::optional<Block> next_block(std::string_view line_end = {});
    Block rest();

    uint64_t stored_bytes_read() const { return bytes_->stored_bytes_read(); }

    /// Sees each byte that is taken, in order.
    std::function<void(std::string_view)> observer;

private:
    std::unique_ptr<ByteStream> bytes_;
    size_t block_bytes_;
    std::string peeked_;
    bool ended_ = false;
};

/// Calls `visit` with each line of a block, without its line end.
void for_each_line(std::string_view text, std::string_view line_end,
                   const std::function<void(std::string_view line)>& visit);

/// The line ends in `text`: LF, CRLF or CR.
size_t count_lines(std::string_view text);

}  // namespace lochan::records
