#pragma once

#include <deque>
#include <functional>
#include <future>
#include <optional>

#include "base/tasks.h"
#include "records/input.h"

namespace lochan::records {

/// Parses a file's blocks on all cores, a bounded number ahead of the reader, and hands them over in order.
/// `parse` may still be running when this is destroyed, so it must own all that it uses.
template <class Result>
class ReadAhead {
public:
    using Parse = std::function<Result(const Block&)>;

    struct Pending {
        Block block;
        std::future<Result> result;
    };

    ReadAhead(Input input, std::string line_end, Parse parse)
        : input_(std::move(input)), line_end_(std::move(line_end)), parse_(std::make_shared<Parse>(std::move(parse))) {}

    std::optional<Pending> next() {
        // The window opens gradually, so that a query that wants a few rows parses little.
        window_ = std::min<size_t>(window_ * 2, core_count() + 2);
        while (queue_.size() < window_) {
            auto block = input_.next_block(line_end_);
            if (!block) break;
            auto task = [parse = parse_, block = *block] { return (*parse)(block); };
            const bool is_alone = block->is_last && queue_.empty();
            queue_.push_back({*block, is_alone ? std::async(std::launch::deferred, task) : run_in_background(task)});
        }
        if (queue_.empty()) return std::nullopt;
        Pending first = std::move(queue_.front());
        queue_.pop_front();
        return first;
    }

    Result parse_now(const Block& block) const { return (*parse_)(block); }
    const Input& input() const { return input_; }

private:
    Input input_;
    std::string line_end_;
    std::shared_ptr<const Parse> parse_;
    std::deque<Pending> queue_;
    size_t window_ = 1;
};

}  // namespace lochan::records
