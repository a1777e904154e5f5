#include <deque>

#include "base/error.h"
#include "files/text_format.h"
#include "records/input.h"

namespace lochan::files {
namespace {

struct LineOptions {
    std::string encoding;
    std::string line_end;
    bool whole_text;
};

class LineSource final : public engine::Source {
public:
    LineSource(records::Input input, LineOptions options, Projection projection)
        : input_(std::move(input)), options_(std::move(options)), projection_(std::move(projection)) {}

    std::optional<engine::Chunk> next() override {
        while (lines_.empty()) {
            if (block_.is_last) return std::nullopt;
            block_ = (options_.whole_text ? input_.rest() : *input_.next_block(options_.line_end)).repaired();
            if (options_.whole_text) {
                lines_.push_back(block_.text);
            } else {
                records::for_each_line(block_.text, options_.line_end,
                                       [&](std::string_view line) { lines_.push_back(line); });
            }
        }
        engine::Chunk chunk(projection_.output.types);
        chunk.set_rows(std::min(lines_.size(), engine::kChunkRows));
        chunk.hold(block_.owner);
        if (!projection_.columns.empty()) {
            auto* const slots = chunk.column(0).data<engine::StringSlot>();
            for (size_t row = 0; row < chunk.rows(); ++row) slots[row].refer_to(lines_[row]);
        }
        lines_.erase(lines_.begin(), lines_.begin() + static_cast<ptrdiff_t>(chunk.rows()));
        projection_.output.fill_constants(chunk);
        return chunk;
    }

private:
    records::Input input_;
    LineOptions options_;
    Projection projection_;
    records::Block block_;
    std::deque<std::string_view> lines_;
};

class LinesFormat final : public TextFormat {
public:
    LinesFormat(StoragePtr storage, const Options& options)
        : storage_(std::move(storage)),
          options_{lookup(options, "encoding").value_or("UTF-8"), lookup(options, "lineSep").value_or(""),
                   lookup_bool(options, "wholetext", false)} {}

    Schema infer(std::span<const File> /*files*/) const override { return {{"value", TypeKind::String}}; }
    void check(const Schema& schema) const override { require_one_string(schema); }

    std::unique_ptr<engine::Source> read(const std::string& path, Projection projection) const override {
        return std::make_unique<LineSource>(records::Input(*storage_, path, options_.encoding), options_,
                                            std::move(projection));
    }

private:
    StoragePtr storage_;
    LineOptions options_;
};

}  // namespace

std::shared_ptr<const TextFormat> lines_format(StoragePtr storage, const Read& read) {
    return std::make_shared<LinesFormat>(std::move(storage), read.options);
}

void require_one_string(const Schema& schema) {
    if (schema.size() == 1 && schema[0].type.is(TypeKind::String)) return;
    fail(schema.size() == 1 ? "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE" : "_LEGACY_ERROR_TEMP_1290",
         "The format text holds one STRING column, not {}.", Type::structure(schema).to_sql());
}

}  // namespace lochan::files
