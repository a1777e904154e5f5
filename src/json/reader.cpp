#include "json/reader.h"

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "base/error.h"
#include "json/convert.h"
#include "records/plain_values.h"
#include "records/read_ahead.h"

namespace lochan::json {
namespace {

using records::ParseMode;
using Objects = std::span<const Node* const>;

/// A block's lines, and the first of its records that FAILFAST stops at.
struct Progress {
    uint64_t lines = 0;
    struct Failure {
        uint64_t line;
        std::string raw;
        std::string reason;
    };
    std::optional<Failure> failure;
};

/// Runs `parse` over a file's blocks, or over the whole of a multi-line file, and fails where FAILFAST must.
template <class Result>
class Blocks {
public:
    Blocks(records::Input input, std::string path, const SparkOptions& options,
           std::function<Result(const records::Block&)> parse)
        : path_(std::move(path)) {
        auto repair_and_parse = [parse](const records::Block& block) { return parse(block.repaired()); };
        if (options.multi_line) {
            whole_ = repair_and_parse(input.rest());
        } else {
            ahead_.emplace(std::move(input), options.line_end, repair_and_parse);
        }
    }

    std::optional<Result> next() {
        std::optional<Result> result = std::exchange(whole_, std::nullopt);
        if (auto pending = ahead_ ? ahead_->next() : std::nullopt) result = pending->result.get();
        if (!result) return result;
        if (const auto& failure = result->failure) {
            records::fail_malformed_in_file(path_, line_ + failure->line, failure->raw, failure->reason);
        }
        line_ += result->lines;
        return result;
    }

    /// The number of the next block's first line.
    uint64_t line() const { return line_; }

private:
    std::string path_;
    std::optional<records::ReadAhead<Result>> ahead_;
    std::optional<Result> whole_;
    uint64_t line_ = 1;
};

/// Calls `on_good` with the text and the rows of each record that is an object or an array of them, and `on_bad` with
/// the text and the fault of any other.
template <class OnGood, class OnBad>
void for_each_record(const records::Block& block, const SparkOptions& options, Progress& progress, OnGood on_good,
                     OnBad on_bad) {
    Document document(options.leniency);
    std::vector<const Node*> objects;
    const auto visit = [&](std::string_view raw) {
        const Node* root = document.parse(raw);
        objects.clear();
        if (root != nullptr && root->is(Kind::Array)) {
            for (const Node& element : *root) objects.push_back(&element);
        } else if (root != nullptr) {
            objects.push_back(root);
        }
        if (!document.error().empty()) {
            on_bad(raw, document.error());
        } else if (std::ranges::all_of(objects, [](const Node* node) { return node->is(Kind::Object); })) {
            on_good(raw, Objects(objects));
        } else {
            on_bad(raw, "it is not an object or an array of objects");
        }
        ++progress.lines;
    };
    options.multi_line ? visit(block.text) : records::for_each_line(block.text, options.line_end, visit);
}

void note_failure(Progress& progress, std::string_view raw, std::string_view reason) {
    if (!progress.failure) progress.failure = {progress.lines, std::string(raw), std::string(reason)};
}

struct Converted : Progress {
    std::deque<engine::Chunk> chunks;
    /// Only for `Layout::on_bad_record`.
    std::vector<Failure> bad;
};

class ChunkBuilder {
public:
    ChunkBuilder(const Layout& layout, const records::Block& block)
        : layout_(layout), block_(block), converter_(layout.options), cells_(layout.fields.size()) {}

    Converted run() {
        for_each_record(
            block_, layout_.options, result_, [&](std::string_view raw, Objects objects) { add_record(raw, objects); },
            [&](std::string_view raw, std::string_view reason) { add(raw, Node{}, reason); });
        for (engine::Chunk& chunk : result_.chunks) layout_.output.fill_constants(chunk);
        return std::move(result_);
    }

private:
    /// A member that goes straight into its vector, or else its converted value.
    struct Cell {
        const Node* string = nullptr;
        Value value;
    };

    /// A fault in one element of an array makes all of its rows bad.
    void add_record(std::string_view raw, Objects objects) {
        std::string fault;
        if (objects.size() > 1 && (layout_.corrupt_output || layout_.options.mode == ParseMode::DropMalformed)) {
            for (size_t i = 0; i < objects.size() && fault.empty(); ++i) fault = read_cells(*objects[i]);
        }
        for (const Node* object : objects) add(raw, *object, fault);
    }

    void add(std::string_view raw, const Node& object, std::string_view known_fault) {
        const std::string own_fault = read_cells(object);
        const std::string_view fault = known_fault.empty() ? own_fault : known_fault;
        if (!fault.empty() && layout_.options.mode == ParseMode::FailFast) note_failure(result_, raw, fault);
        if (!fault.empty() && layout_.on_bad_record &&
            (result_.bad.empty() || result_.bad.back().line != result_.lines)) {
            result_.bad.push_back({result_.lines, std::string(raw), std::string(fault)});
        }
        if (fault.empty() || layout_.options.mode == ParseMode::Permissive) append_row(fault.empty() ? "" : raw);
    }

    /// Gives the first fault, if there is one.
    std::string read_cells(const Node& object) {
        std::ranges::fill(cells_, Cell{});
        size_t hint = 0;
        for (const Node& member : object) {
            const auto index = find_member(layout_.fields, member.key, hint);
            if (index) take(member, layout_.fields[*index].type, cells_[*index]);
        }
        return std::exchange(converter_.fault, {});
    }

    void take(const Node& member, const Type& type, Cell& cell) {
        int64_t number = 0;
        if (member.is(Kind::String) && type.is(TypeKind::String)) {
            cell.string = &member;
        } else if (member.is(Kind::Integer) && type.is(TypeKind::Long) &&
                   records::plain::parse_integer(member.text, number)) {
            cell.value = number;
        } else if (auto value = converter_.convert(member, type)) {
            cell = {nullptr, std::move(*value)};
        }
    }

    void append_row(std::string_view corrupt_text) {
        if (result_.chunks.empty() || result_.chunks.back().rows() == engine::kChunkRows) {
            engine::Chunk& fresh = result_.chunks.emplace_back(layout_.output.types);
            fresh.hold(block_.owner);
            vectors_.clear();
            for (size_t i = 0; i < layout_.output.types->size(); ++i) vectors_.push_back(fresh.column(i));
        }
        engine::Chunk& chunk = result_.chunks.back();
        const size_t row = chunk.rows();
        for (size_t i = 0; i < layout_.outputs.size(); ++i) {
            engine::Vector& vector = vectors_[layout_.outputs[i]];
            cells_[i].string ? vector.set_string(row, cells_[i].string->text) : vector.set(row, cells_[i].value);
        }
        if (layout_.corrupt_output) {
            // Each bad element of a large array has the whole array as its text, so that is not copied.
            engine::Vector& vector = vectors_[*layout_.corrupt_output];
            corrupt_text.empty() ? vector.set_null(row) : vector.data<engine::StringSlot>()[row].refer_to(corrupt_text);
        }
        chunk.set_rows(row + 1);
    }

    const Layout& layout_;
    const records::Block& block_;
    Converter converter_;
    std::vector<Cell> cells_;
    std::vector<engine::Vector> vectors_;
    Converted result_;
};

class Reader final : public engine::Source {
public:
    Reader(records::Input input, std::string path, const Layout& layout)
        : blocks_(std::move(input), std::move(path), layout.options,
                  [layout](const records::Block& block) { return ChunkBuilder(layout, block).run(); }),
          on_bad_record_(layout.on_bad_record) {}

    std::optional<engine::Chunk> next() override {
        while (ready_.empty()) {
            const uint64_t first_line = blocks_.line();
            auto converted = blocks_.next();
            if (!converted) return std::nullopt;
            for (Progress::Failure& bad : converted->bad) {
                on_bad_record_(first_line + bad.line, std::move(bad.raw), std::move(bad.reason));
            }
            ready_ = std::move(converted->chunks);
        }
        engine::Chunk chunk = std::move(ready_.front());
        ready_.pop_front();
        return chunk;
    }

private:
    Blocks<Converted> blocks_;
    decltype(Layout::on_bad_record) on_bad_record_;
    std::deque<engine::Chunk> ready_;
};

struct Inferred : Progress {
    Shape shape;
};

Inferred infer_block(const records::Block& block, const SparkOptions& options) {
    Inferred result;
    for_each_record(
        block, options, result,
        [&](std::string_view, Objects objects) {
            for (const Node* object : objects) result.shape.add(*object, options);
        },
        [&](std::string_view raw, std::string_view reason) {
            if (options.mode == ParseMode::Permissive) result.shape.add_string_field(options.corrupt_column);
            if (options.mode == ParseMode::FailFast) records::fail_malformed(raw, reason);
        });
    return result;
}

}  // namespace

std::unique_ptr<engine::Source> read(records::Input input, std::string path, Layout layout) {
    return std::make_unique<Reader>(std::move(input), std::move(path), layout);
}

Shape infer(records::Input input, const std::string& path, const SparkOptions& options) {
    Blocks<Inferred> blocks(std::move(input), path, options,
                            [options](const records::Block& block) { return infer_block(block, options); });
    Shape shape;
    while (auto block = blocks.next()) shape.merge(std::move(block->shape));
    return shape;
}

}  // namespace lochan::json
