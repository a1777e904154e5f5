#include "ui/job.h"

#include <thread>
#include <utility>

namespace lochan::ui {

Desk::Desk(const std::string& lake)
    : session_({.lake = lake, .warn = [this](const std::string& message) {
                    const std::lock_guard lock(mutex_);
                    warnings_.push_back(message);
                }}) {}

std::vector<std::string> Desk::take_warnings() {
    const std::lock_guard lock(mutex_);
    return std::exchange(warnings_, {});
}

std::shared_ptr<Job> Job::start(std::shared_ptr<Desk> desk, Work work) {
    auto job = std::make_shared<Job>();
    job->desk_ = desk;
    std::thread([job, desk = std::move(desk), work = std::move(work)] {
        const std::lock_guard turn(desk->turn);
        Json outcome = job->run(work);
        const std::lock_guard lock(job->mutex_);
        job->is_running_ = false;
        desk->session().resume();
        job->desk_.reset();
        job->outcome_ = std::move(outcome);
        job->ended_.notify_all();
    }).detach();
    return job;
}

Json Job::run(const Work& work) {
    try {
        {
            const std::lock_guard lock(mutex_);
            if (is_cancelled_) fail("OPERATION_CANCELED", "It was cancelled before it began.");
            is_running_ = true;
        }
        return {{"result", work(*this)}};
    } catch (const std::exception& error) {
        return {{"error", explore::error_json(error)}};
    }
}

Json Job::watch() {
    std::unique_lock lock(mutex_);
    const bool has_ended = ended_.wait_for(lock, std::chrono::milliseconds(150), [&] { return !outcome_.is_null(); });
    return has_ended ? outcome_ : Json{{"progress", progress_}};
}

void Job::cancel() {
    const std::lock_guard lock(mutex_);
    is_cancelled_ = true;
    if (is_running_) desk_->session().cancel();
}

void Job::report(Json progress) {
    const std::lock_guard lock(mutex_);
    progress_ = std::move(progress);
}

}  // namespace lochan::ui
