#include "connect/streams/streams.h"

#include <thread>

#include "connect/streams/run.h"
#include "engine/query.h"

namespace lochan::connect {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{20};
constexpr size_t kRecentBatches = 100;

void write_id(const Builder& id, const StreamRun& run) { id.set("id", run.query_id()).set("run_id", run.run_id()); }

void write_instance(const Builder& instance, const StreamRun& run) {
    write_id(instance["id"], run);
    if (!run.name().empty()) instance.set("name", run.name());
}

}  // namespace

void Streams::start(const plan::RelationPtr& input, const Message& command, const Builder& result) {
    const std::string& name = command.text("query_name");
    for (const auto& other : runs()) {
        if (!name.empty() && other->name() == name && other->is_active()) {
            fail("ILLEGAL_ARGUMENT", "A stream named {} is still running. Wait for it, or stop it.", name);
        }
    }
    const auto run = std::make_shared<StreamRun>(client_, input, command);
    write_id(result.set("name", name)["query_id"], *run);
    const std::lock_guard lock(mutex_);
    runs_.push_back(run);
}

void Streams::ask_query(const Message& command, const Builder& result) {
    const Runs all = runs();
    const auto found = std::ranges::find(all, command["query_id"].text("run_id"), &StreamRun::run_id);
    if (found == all.end()) fail("ILLEGAL_ARGUMENT", "This session has started no such stream.");
    StreamRun& run = **found;
    write_id(result["query_id"], run);

    const std::string_view kind = command.which("command");
    if (kind == "status") {
        const bool active = run.is_active();
        const Builder status = result["status"].set("status_message", active ? "Processing new data" : "Stopped");
        status.set("is_active", active).set("is_trigger_active", active).set("is_data_available", active);
    } else if (kind == "last_progress" || kind == "recent_progress") {
        const Builder reports = result["recent_progress"];
        for (const auto& json : run.progress(kind == "last_progress" ? 1 : kRecentBatches))
            reports.set("recent_progress_json", json);
    } else if (kind == "stop") {
        run.stop();
    } else if (kind == "explain") {
        result["explain"].set("result", run.explain());
    } else if (kind == "exception") {
        // The client expects the Java class before the message.
        constexpr std::string_view kClass = "org.apache.spark.sql.streaming.StreamingQueryException";
        if (const auto error = run.failure()) {
            result["exception"]
                .set("exception_message", fmt("{}: {}", kClass, error->what()))
                .set("error_class", error->error_class());
        }
    } else {
        // `processAllAvailable` is `awaitTermination` without a limit, since a run ends when it has done so.
        result["await_termination"].set("terminated", await_any({*found}, command["await_termination"]));
    }
}

void Streams::ask_manager(const Message& command, const Builder& result) {
    const std::string_view kind = command.which("command");
    Runs all = runs();
    if (kind == "active" || kind == "get_query") {
        for (const auto& run : all) {
            if (!run->is_active()) continue;
            if (kind == "active") write_instance(result["active"].add("active_queries"), *run);
            if (kind == "get_query" && run->query_id() == command.text(kind)) write_instance(result["query"], *run);
        }
    } else if (kind == "await_any_termination") {
        {
            const std::lock_guard lock(mutex_);
            std::erase_if(all, [&](const auto& run) { return forgotten_.contains(run->run_id()); });
        }
        result[kind].set("terminated", await_any(all, command[kind]));
    } else if (kind == "reset_terminated") {
        const std::lock_guard lock(mutex_);
        for (const auto& run : all) {
            if (!run->is_active()) forgotten_.insert(run->run_id());
        }
        result.set(kind, true);
    } else {
        refuse("listeners on streams");
    }
}

void Streams::stop_all() {
    for (const auto& run : runs()) run->stop();
}

Streams::Runs Streams::runs() {
    const std::lock_guard lock(mutex_);
    return runs_;
}

bool Streams::await_any(const Runs& candidates, const Message& request) {
    const auto began = std::chrono::steady_clock::now();
    const std::chrono::milliseconds timeout(request.integer("timeout_ms"));
    while (!request.has("timeout_ms") || std::chrono::steady_clock::now() - began < timeout) {
        if (candidates.empty()) std::this_thread::sleep_for(kCheckInterval);
        for (const auto& run : candidates) {
            if (!run->wait_for(kCheckInterval)) continue;
            if (const auto error = run->failure()) throw Error(*error);
            return true;
        }
        client_.session.engine().fail_if_cancelled();
    }
    return false;
}

}  // namespace lochan::connect
