#pragma once

#include <functional>
#include <future>

namespace lochan {

/// The cores that this process may use.
unsigned core_count();

/// Queues work for the process's pool of `core_count()` threads. A task must not wait for another task.
void enqueue_task(std::function<void()> task);

/// Runs `task` on the pool; the future gives its result or its exception, and does not wait when dropped.
template <class Task>
auto run_in_background(Task task) {
    auto packaged = std::make_shared<std::packaged_task<decltype(task())()>>(std::move(task));
    auto result = packaged->get_future();
    enqueue_task([packaged] { (*packaged)(); });
    return result;
}

/// Calls `body` with each index below `count`, on the pool and on this thread, then rethrows the first exception.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

}  // namespace lochan
