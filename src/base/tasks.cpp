#include "base/tasks.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <latch>
#include <mutex>
#include <thread>

#include "base/memory.h"

namespace lochan {
namespace {

class Pool {
public:
    Pool() {
        for (unsigned i = 0; i < core_count(); ++i) std::thread([this] { work(); }).detach();
    }

    void enqueue(std::function<void()> task) {
        {
            const std::scoped_lock lock(mutex_);
            tasks_.push_back(std::move(task));
        }
        ready_.notify_one();
    }

private:
    [[noreturn]] void work() {
        while (true) {
            std::unique_lock lock(mutex_);
            ready_.wait(lock, [&] { return !tasks_.empty(); });
            const std::function<void()> task = std::move(tasks_.front());
            tasks_.pop_front();
            lock.unlock();
            task();
        }
    }

    std::mutex mutex_;
    std::condition_variable ready_;
    std::deque<std::function<void()>> tasks_;
};

/// Shared, because a helper task may start after the loop has ended.
struct Loop {
    Loop(size_t count, const std::function<void(size_t)>& body)
        : count(count), body(body), done(static_cast<std::ptrdiff_t>(count)) {}

    void work() {
        for (size_t index = next++; index < count; index = next++) {
            try {
                if (!failed) body(index);
            } catch (...) {
                if (!failed.exchange(true)) error = std::current_exception();
            }
            done.count_down();
        }
    }

    size_t count;
    const std::function<void(size_t)>& body;
    std::latch done;
    std::atomic<size_t> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr error;
};

}  // namespace

unsigned core_count() {
    static const unsigned count = [] {
        cpu_set_t cores;
        const int allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
        // Each thread holds its own blocks and row groups, so a small memory limit allows few.
        return static_cast<unsigned>(std::min<uint64_t>(allowed, memory_limit() / kMemoryPerThread));
    }();
    return count;
}

void enqueue_task(std::function<void()> task) {
    // Never destroyed: its threads wait on it until the process ends.
    static Pool& pool = *new Pool;
    pool.enqueue(std::move(task));
}

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
    const auto loop = std::make_shared<Loop>(count, body);
    for (size_t i = 1; i < std::min<size_t>(count, core_count()); ++i) enqueue_task([loop] { loop->work(); });
    loop->work();
    loop->done.wait();
    if (loop->error) std::rethrow_exception(loop->error);
}

}  // namespace lochan
