#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "connect/message.h"
#include "plan/relation.h"

namespace lochan::connect {

struct Client;
class StreamRun;

/// The streams that one client has started. Each method takes a command's message and fills in its result's.
class Streams {
public:
    explicit Streams(Client& client) : client_(client) {}

    void start(const plan::RelationPtr& input, const Message& command, const Builder& result);
    /// The methods of StreamingQuery.
    void ask_query(const Message& command, const Builder& result);
    /// Those of `spark.streams`.
    void ask_manager(const Message& command, const Builder& result);

    void stop_all();

private:
    using Runs = std::vector<std::shared_ptr<StreamRun>>;

    Runs runs();
    /// Whether any ended before the `timeout_ms` of `request`. Throws the failure of one that has failed.
    bool await_any(const Runs& candidates, const Message& request);

    Client& client_;
    std::mutex mutex_;
    Runs runs_;
    /// The ids of ended runs that `resetTerminated` has put out of mind.
    std::set<std::string> forgotten_;
};

}  // namespace lochan::connect
