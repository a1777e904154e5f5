#pragma once

#include <functional>
#include <optional>

#include "base/text.h"
#include "csv/tokenizer.h"
#include "records/read_ahead.h"

namespace lochan::csv {

/// Thrown where bytes that are not UTF-8 may not be replaced.
[[noreturn]] void fail_not_utf8(std::string_view text, uint64_t first_line);

/// Runs a function over the records of each block of a file, in parallel, and gives its results in order.
///
/// Each block is parsed on the guess that it starts at a record. Where the block before turns out to end inside a
/// quoted field, that result is dropped and the block is parsed again, behind the unfinished record.
template <class Result>
class Scanner {
public:
    /// Must read the tokenizer to its end, own all that it uses, and have no effect but its result.
    using Work = std::function<Result(Tokenizer&)>;

    struct Done {
        Result result;
        /// What to add to a record's `line`.
        uint64_t first_line = 0;
    };

    Scanner(records::Input input, const Dialect& dialect, uint64_t first_line, bool require_utf8, Work work)
        : blocks_(std::move(input), std::string(dialect.line_end == '\0' ? 0 : 1, dialect.line_end),
                  [dialect, require_utf8, work = std::move(work)](const records::Block& block) {
                      if (require_utf8 && !is_valid_utf8(block.text)) return Parsed{};
                      Tokenizer tokenizer(dialect, require_utf8 ? block : block.repaired());
                      Result result = work(tokenizer);
                      return Parsed{std::move(result), tokenizer.lines(), std::string(tokenizer.rest())};
                  }),
          line_(first_line) {}

    std::optional<Done> next() {
        auto pending = blocks_.next();
        if (!pending) return std::nullopt;
        records::Block& block = pending->block;
        if (!unfinished_.empty()) block = records::Block::copy_of(unfinished_.append(block.text), block.is_last);
        Parsed parsed = unfinished_.empty() ? pending->result.get() : blocks_.parse_now(block);
        if (!parsed.result) fail_not_utf8(block.text, line_);
        unfinished_ = std::move(parsed.unfinished);
        line_ += parsed.lines;
        return Done{std::move(*parsed.result), line_ - parsed.lines};
    }

    uint64_t stored_bytes_read() const { return blocks_.input().stored_bytes_read(); }

private:
    struct Parsed {
        std::optional<Result> result;
        uint32_t lines = 0;
        std::string unfinished;
    };

    records::ReadAhead<Parsed> blocks_;
    uint64_t line_;
    std::string unfinished_;
};

/// A record that outlives its block.
struct OwnedRecord {
    std::string raw;
    std::vector<std::string> fields;
    /// Counted from 1.
    uint64_t line = 0;
    /// The bytes and the lines from the start of the input to the end of this record's line end.
    size_t end_offset = 0;
    uint64_t end_line = 0;
    QuoteFault fault = QuoteFault::None;
};

/// Fails if the start of a file is as long as a record may be, and all one line. `line_end` is as in Dialect.
void require_line_end(std::string_view start, char line_end = '\0');

/// The first records, without taking them from the input.
std::vector<OwnedRecord> peek_records(records::Input& input, const Dialect& dialect, size_t count);

}  // namespace lochan::csv
