#include "csv/scanner.h"

#include <algorithm>

#include "base/error.h"

namespace lochan::csv {

void fail_not_utf8(std::string_view text, uint64_t first_line) {
    const std::string repaired = repair_utf8(text);
    const size_t at = std::min<size_t>(std::ranges::mismatch(text, repaired).in1 - text.begin(), text.size() - 1);
    fail("MALFORMED_CHARACTER_CODING", "Line {} has bytes that are no character.",
         first_line + records::count_lines(text.substr(0, at)));
}

void require_line_end(std::string_view start, char line_end) {
    const auto has = [&](char c) { return start.find(c) != std::string_view::npos; };
    if (start.size() < kLongestRecord || (line_end != '\0' ? has(line_end) : has('\n') || has('\r'))) return;
    fail("FAILED_READ_FILE.NO_HINT",
         "The first line is longer than {} MiB. Check that the file is text, and its line ends.",
         kLongestRecord >> 20U);
}

std::vector<OwnedRecord> peek_records(records::Input& input, const Dialect& dialect, size_t count) {
    for (size_t length = size_t{64} << 10;; length *= 4) {
        const std::string_view text = input.peek(length);
        const bool is_whole = text.size() < length;
        require_line_end(text, dialect.line_end);
        Tokenizer tokenizer(dialect, records::Block::copy_of(text, is_whole));
        std::vector<OwnedRecord> found;
        Batch batch;
        // A record that reaches the end of the text may have been cut.
        while (found.size() < count && tokenizer.next(batch, 1) && (is_whole || !tokenizer.rest().empty())) {
            const Record& record = batch.records[0];
            found.push_back({.raw = repair_utf8(record.raw),
                             .line = uint64_t{record.line} + 1,
                             .end_offset = text.size() - tokenizer.rest().size(),
                             .end_line = tokenizer.lines(),
                             .fault = record.fault});
            for (const Cell& cell : batch.cells_of(record)) found.back().fields.push_back(repair_utf8(cell.text()));
        }
        if (is_whole || found.size() == count || length > kLongestRecord) return found;
    }
}

}  // namespace lochan::csv
