#include "records/input.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"

namespace lochan::records {
namespace {

/// Keeps a few freed blocks, since fresh pages cost more than parsing them does.
class BufferPool {
public:
    static std::shared_ptr<char[]> take(size_t size) {
        if (size != kBlockBytes) return std::shared_ptr<char[]>(new char[size + kBlockPadding]);
        // Never destroyed, because chunks may outlive static objects.
        static auto* const pool = new BufferPool;
        return {pool->pop(), [](char* buffer) { pool->push(buffer); }};
    }

private:
    static constexpr size_t kMostKept = 32;

    char* pop() {
        const std::lock_guard lock(mutex_);
        if (free_.empty()) return new char[kBlockBytes + kBlockPadding];
        char* buffer = free_.back().release();
        free_.pop_back();
        return buffer;
    }

    void push(char* buffer) {
        std::unique_ptr<char[]> owned(buffer);
        const std::lock_guard lock(mutex_);
        if (free_.size() < kMostKept) free_.push_back(std::move(owned));
    }

    std::mutex mutex_;
    std::vector<std::unique_ptr<char[]>> free_;
};

/// The length of the whole lines at the start of `text`, which has more after it.
size_t whole_lines(std::string_view text, std::string_view line_end) {
    if (!line_end.empty()) {
        const size_t found = text.rfind(line_end);
        return found == std::string_view::npos ? 0 : found + line_end.size();
    }
    if (text.ends_with('\r')) text.remove_suffix(1);  // its LF may follow
    return text.find_last_of("\r\n") + 1;
}

uint64_t longest_line() { return std::bit_floor(std::min(kMaxLineBytes, buffer_budget())); }

[[noreturn]] void fail_too_long(std::string_view what, std::string_view remedy) {
    fail("FAILED_READ_FILE.NO_HINT", "{} is longer than {} MiB. {}{}.", what, longest_line() >> 20U, remedy,
         longest_line() < kMaxLineBytes ? ", or raise --memory-limit" : "");
}

}  // namespace

Block Block::copy_of(std::string_view text, bool is_last) {
    auto buffer = std::make_shared<std::string>();
    buffer->reserve(text.size() + kBlockPadding);
    buffer->append(text).append(kBlockPadding, '\0');
    return {buffer, {buffer->data(), text.size()}, is_last};
}

Block Block::repaired() const { return is_valid_utf8(text) ? *this : copy_of(repair_utf8(text), is_last); }

Input::Input(std::unique_ptr<ByteStream> bytes, size_t block_bytes)
    : bytes_(std::move(bytes)), block_bytes_(block_bytes) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (peek(kByteOrderMark.size()) == kByteOrderMark) peeked_.clear();
}

Input::Input(storage::Storage& storage, const std::string& path, const std::string& encoding)
    : Input(decode(open_bytes(storage, path), encoding)) {}

std::string_view Input::peek(size_t length) {
    if (const size_t had = peeked_.size(); had < length) {
        peeked_.resize(length);
        peeked_.resize(had + bytes_->read(peeked_.data() + had, length - had));
    }
    return std::string_view(peeked_).substr(0, length);
}

void Input::skip(size_t length) {
    if (observer) observer(std::string_view(peeked_).substr(0, length));
    peeked_.erase(0, length);
}

std::optional<Block> Input::next_block(std::string_view line_end) {
    if (ended_) return std::nullopt;
    for (size_t capacity = block_bytes_; capacity <= longest_line(); capacity *= 2) {
        const auto buffer = BufferPool::take(capacity);
        const size_t from_peeked = peeked_.copy(buffer.get(), capacity);
        const size_t size = from_peeked + bytes_->read(buffer.get() + from_peeked, capacity - from_peeked);
        const std::string_view text(buffer.get(), size);
        ended_ = size < capacity;
        const size_t taken = ended_ ? size : whole_lines(text, line_end);
        peeked_.replace(0, from_peeked, text.substr(taken));
        if (taken == 0 && !ended_) continue;

        std::memset(buffer.get() + taken, 0, kBlockPadding);
        if (observer) observer(text.substr(0, taken));
        return Block{buffer, text.substr(0, taken), ended_};
    }
    fail_too_long("A line", "Check that the file is text, and its line ends");
}

Block Input::rest() {
    std::string text;
    while (const auto block = next_block()) {
        if (text.size() + block->text.size() > longest_line()) fail_too_long("A file that is read whole", "Split it");
        text += block->text;
    }
    return Block::copy_of(text);
}

void for_each_line(std::string_view text, std::string_view line_end,
                   const std::function<void(std::string_view line)>& visit) {
    const bool has_return = line_end.empty() && text.find('\r') != std::string_view::npos;
    if (line_end.empty()) line_end = "\n";
    while (!text.empty()) {
        const size_t length = std::min(has_return ? text.find_first_of("\r\n") : text.find(line_end), text.size());
        visit(text.substr(0, length));
        text.remove_prefix(length);
        text.remove_prefix(std::min(text.size(), has_return && text.starts_with("\r\n") ? 2 : line_end.size()));
    }
}

size_t count_lines(std::string_view text) {
    size_t lines = 0;
    for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++lines;
    for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
        if (at + 1 == text.size() || text[at + 1] != '\n') ++lines;
    }
    return lines;
}

}  // namespace lochan::records
