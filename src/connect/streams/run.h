#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>

#include "connect/streams/checkpoint.h"
#include "connect/streams/sink.h"
#include "connect/streams/source.h"

namespace lochan::connect {

/// One run of a stream, on a thread of its own: it takes what its sources held when it began, then ends.
class StreamRun {
public:
    /// `start` is a WriteStreamOperationStart message.
    StreamRun(Client& client, const plan::RelationPtr& input, const Message& start);
    StreamRun(const StreamRun&) = delete;
    StreamRun& operator=(const StreamRun&) = delete;
    ~StreamRun();

    const std::string& query_id() const { return checkpoint_->query_id(); }
    const std::string& run_id() const { return run_id_; }
    const std::string& name() const { return name_; }

    /// Whether it ended in that time.
    bool wait_for(std::chrono::milliseconds time) const;
    bool is_active() const { return !wait_for({}); }
    /// STREAM_FAILED, if it has ended so.
    std::optional<Error> failure() const;
    /// Returns once it has ended. A batch that is being written is finished first.
    void stop();

    /// Spark's StreamingQueryProgress as JSON, for the last `count` batches.
    std::vector<std::string> progress(size_t count);
    std::string explain() const;

private:
    struct DoneBatch {
        int64_t number;
        std::chrono::system_clock::time_point began;
        int64_t milliseconds;
        nlohmann::json offsets;
        std::map<const StreamSource*, plan::RelationPtr> rows;
    };

    void run();
    void run_last_batch();
    nlohmann::json progress_of(const DoneBatch& batch);

    session::Session& session_;
    const std::string run_id_ = random_uuid();
    const std::string name_;
    const bool is_one_batch_;
    const resolved::PlanPtr plan_;
    const std::vector<const StreamSource*> sources_;
    std::vector<std::unique_ptr<BatchReader>> readers_;
    Sink sink_;
    std::optional<Checkpoint> checkpoint_;

    std::atomic<bool> is_stopping_ = false;
    std::mutex mutex_;
    std::vector<DoneBatch> done_;
    std::shared_future<std::optional<Error>> outcome_;
};

}  // namespace lochan::connect
