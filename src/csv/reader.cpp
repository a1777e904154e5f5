#include "csv/reader.h"

namespace lochan::csv {

Reader::Reader(records::Input input, uint64_t first_line, Layout layout)
    : scanner_(std::move(input), layout.dialect, first_line, layout.requires_utf8,
               [layout](Tokenizer& tokenizer) { return convert(layout, tokenizer); }) {}

std::optional<engine::Chunk> Reader::next() {
    while (ready_.empty()) {
        auto block = scanner_.next();
        if (!block) return std::nullopt;
        Converted& converted = block->result;
        records_read_ += converted.records;
        if (on_tolerated_fault && converted.tolerated_fault != QuoteFault::None) {
            on_tolerated_fault(converted.tolerated_fault, block->first_line + converted.tolerated_line);
        }
        for (BadRecord& bad : converted.bad) {
            bad.line += block->first_line;
            if (on_bad_record) on_bad_record(std::move(bad));
        }
        for (engine::Chunk& chunk : converted.chunks) ready_.push_back(std::move(chunk));
    }
    engine::Chunk chunk = std::move(ready_.front());
    ready_.pop_front();
    return chunk;
}

}  // namespace lochan::csv
