#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "connect/message.h"
#include "plan/relation.h"
#include "session/session.h"

namespace lochan::connect {

class Graph;
class Streams;
struct SentPipeline;

/// A map that any thread may use. Past its capacity it forgets its oldest entries.
template <class Key, class T>
class SharedMap {
public:
    explicit SharedMap(std::optional<size_t> capacity = {}) : capacity_(capacity) {}

    std::optional<T> find(const Key& key) const {
        const std::lock_guard lock(mutex_);
        const auto found = entries_.find(key);
        return found == entries_.end() ? std::nullopt : std::optional(found->second);
    }
    void put(const Key& key, T value) {
        const std::lock_guard lock(mutex_);
        if (!entries_.insert_or_assign(key, std::move(value)).second || !capacity_) return;
        order_.push_back(key);
        if (order_.size() <= *capacity_) return;
        entries_.erase(order_.front());
        order_.pop_front();
    }
    void erase(const Key& key) {
        const std::lock_guard lock(mutex_);
        entries_.erase(key);
    }
    void clear() {
        const std::lock_guard lock(mutex_);
        entries_.clear();
    }

private:
    mutable std::mutex mutex_;
    std::optional<size_t> capacity_;
    std::map<Key, T> entries_;
    std::deque<Key> order_;
};

/// A DataFrame on which `cache` or `persist` was called.
struct CachedFrame {
    /// The StorageLevel message that it was given.
    std::string storage_level;
    std::mutex mutex;
    /// Null until its first use.
    plan::RelationPtr rows;
};

/// The calls of one client that are running, so that it can interrupt them.
class Operations {
public:
    struct Label {
        std::string id;
        std::vector<std::string> tags;
    };

    /// Marks a call as running for as long as it lives.
    class Running {
    public:
        Running(Operations& operations, Label label);
        Running(const Running&) = delete;
        Running& operator=(const Running&) = delete;
        ~Running();

    private:
        Operations& operations_;
        Label label_;
    };

    explicit Operations(session::Session& session) : session_(session) {}

    /// If `chosen` holds for any running call, cancels the session's work. Returns the ids of the calls cancelled.
    std::vector<std::string> interrupt(const std::function<bool(const Label&)>& chosen);

private:
    session::Session& session_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::set<const Label*> running_;
    std::set<const Label*> cancelled_;
};

/// One SparkSession of a client.
struct Client {
    Client(std::string id, const std::string& lake, std::string server_address);
    /// One that defines a pipeline, on that pipeline's session.
    Client(std::string id, std::shared_ptr<Graph> graph, std::string server_address);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client();

    /// A response of this type, with the ids that the client checks.
    Builder response(std::string_view type) const;
    /// The session's setting, or else the default of one that only clients read.
    std::optional<std::string> setting(std::string_view key) const;

    const std::string id;
    const std::string server_side_id = random_uuid();
    /// With the token, for workers that call back.
    const std::string server_address;
    /// Null if the session is a pipeline's.
    const std::unique_ptr<session::Session> own_session;
    session::Session& session;
    /// Set while it defines a pipeline.
    std::shared_ptr<Graph> graph;
    /// Set if that pipeline is one that it will ask to run.
    std::shared_ptr<SentPipeline> sent_pipeline;
    Operations operations{session};

    SharedMap<plan::PlanId, std::shared_ptr<CachedFrame>> cached_frames;
    /// Checkpoints and batches of streams, by the id that the client knows.
    SharedMap<std::string, plan::RelationPtr> remote_relations;
    /// What reads and queries meant when they were first seen: an inferred schema, the temporary views of the time.
    SharedMap<std::string, plan::RelationPtr> settled{4096};
    /// Parts of large local DataFrames, by hash.
    SharedMap<std::string, std::shared_ptr<const std::string>> artifacts;
    /// FetchErrorDetailsResponse messages, by error id.
    SharedMap<std::string, Builder> errors{32};
    /// Last, so that streams stop before what they use goes.
    const std::unique_ptr<Streams> streams;
};

}  // namespace lochan::connect
