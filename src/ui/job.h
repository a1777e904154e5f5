#pragma once

#include <condition_variable>

#include "explore/json.h"
#include "session/session.h"

namespace lochan::ui {

using explore::Json;

/// A session that runs one job at a time, and collects its warnings.
class Desk {
public:
    explicit Desk(const std::string& lake);

    session::Session& session() { return session_; }
    /// Those since the last call.
    std::vector<std::string> take_warnings();

    /// Held by the job that is running.
    std::mutex turn;

private:
    std::mutex mutex_;
    std::vector<std::string> warnings_;
    session::Session session_;
};

/// Work that may take long. It has a thread of its own, so that no connection waits on it and it can be cancelled.
class Job {
public:
    using Work = std::function<Json(Job&)>;

    static std::shared_ptr<Job> start(std::shared_ptr<Desk> desk, Work work);

    /// Waits a moment for the end. Gives `result` or `error` after it, and `progress` before.
    Json watch();
    void cancel();

    // For the work.
    Desk& desk() const { return *desk_; }
    session::Session& session() const { return desk_->session(); }
    void report(Json progress);

private:
    Json run(const Work& work);

    std::mutex mutex_;
    std::condition_variable ended_;
    /// Null after the end.
    std::shared_ptr<Desk> desk_;
    bool is_running_ = false;
    bool is_cancelled_ = false;
    Json progress_;
    Json outcome_;
};

}  // namespace lochan::ui
