#pragma once

#include <deque>
#include <functional>

#include "csv/convert.h"
#include "csv/scanner.h"

namespace lochan::csv {

/// Streams a file's records as chunks, in order, parsing ahead on all cores.
class Reader final : public engine::Source {
public:
    /// `input` stands at a record, on the line with the number `first_line`.
    Reader(records::Input input, uint64_t first_line, Layout layout);

    std::optional<engine::Chunk> next() override;

    /// Good and bad ones, so far.
    uint64_t records_read() const { return records_read_; }
    uint64_t stored_bytes_read() const { return scanner_.stored_bytes_read(); }

    /// Both are called from `next`, in the file's order, and may throw.
    std::function<void(BadRecord)> on_bad_record;
    std::function<void(QuoteFault, uint64_t line)> on_tolerated_fault;

private:
    Scanner<Converted> scanner_;
    std::deque<engine::Chunk> ready_;
    uint64_t records_read_ = 0;
};

}  // namespace lochan::csv
