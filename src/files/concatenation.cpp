#include "files/concatenation.h"

#include <deque>
#include <future>
#include <utility>

#include "base/tasks.h"
#include "records/input.h"

namespace lochan::files {
namespace {

/// A large file keeps all cores busy by itself. Small ones do so by being started ahead of their turn.
class Concatenation final : public engine::Source {
public:
    Concatenation(std::vector<uint64_t> sizes, std::function<std::unique_ptr<engine::Source>(size_t)> open)
        : sizes_(std::move(sizes)), open_(std::move(open)) {}

    std::optional<engine::Chunk> next() override {
        std::optional<engine::Chunk> chunk = current_ ? current_->next() : std::nullopt;
        while (!chunk) {
            current_.reset();
            start_more();
            if (started_.empty()) break;
            std::future<Started> first = std::move(started_.front());
            started_.pop_front();
            std::tie(current_, chunk) = first.get();
        }
        return chunk;
    }

private:
    using Started = std::pair<std::unique_ptr<engine::Source>, std::optional<engine::Chunk>>;

    void start_more() {
        for (; next_ < sizes_.size() && started_.size() <= core_count(); ++next_) {
            const bool starts_early = !started_.empty() && sizes_[next_] < records::kBlockBytes;
            // On threads of their own, since a reader waits for tasks of the pool.
            started_.push_back(
                std::async(starts_early ? std::launch::async : std::launch::deferred, [this, index = next_] {
                    std::unique_ptr<engine::Source> source = open_(index);
                    std::optional<engine::Chunk> chunk = source->next();
                    return Started(std::move(source), std::move(chunk));
                }));
        }
    }

    std::vector<uint64_t> sizes_;
    std::function<std::unique_ptr<engine::Source>(size_t)> open_;
    size_t next_ = 0;
    std::unique_ptr<engine::Source> current_;
    /// Last, so that its threads end before what they use does.
    std::deque<std::future<Started>> started_;
};

}  // namespace

std::unique_ptr<engine::Source> concatenate(std::vector<uint64_t> sizes,
                                            std::function<std::unique_ptr<engine::Source>(size_t)> open) {
    return std::make_unique<Concatenation>(std::move(sizes), std::move(open));
}

}  // namespace lochan::files
