#include "connect/client.h"

#include <cstdio>

#include "connect/pipelines/graph.h"
#include "connect/streams/streams.h"
#include "session/bookkeeper.h"

namespace lochan::connect {
namespace {

/// PySpark fails if it cannot read these.
const Properties kClientDefaults = {
    {"spark.connect.session.planCompression.defaultAlgorithm", "NONE"},
    {"spark.connect.session.planCompression.threshold", "-1"},
    // Otherwise the client walks Python's stack for each Column, to send a call site that is never shown.
    {"spark.python.sql.dataFrameDebugging.enabled", "false"},
    {"spark.sql.connect.serverStacktrace.enabled", "false"},
    {"spark.sql.execution.arrow.maxRecordsPerBatch", "10000"},
    {"spark.sql.execution.arrow.pyspark.enabled", "true"},
    {"spark.sql.execution.arrow.pyspark.selfDestruct.enabled", "false"},
    {"spark.sql.execution.arrow.useLargeVarTypes", "false"},
    {"spark.sql.execution.pandas.convertToArrowArraySafely", "true"},
    {"spark.sql.execution.pandas.inferPandasDictAsMap", "false"},
    {"spark.sql.execution.pandas.structHandlingMode", "legacy"},
    {"spark.sql.execution.pyspark.binaryAsBytes", "true"},
    {"spark.sql.execution.pythonUDF.arrow.enabled", "true"},
    {"spark.sql.execution.pythonUDTF.arrow.enabled", "true"},
    {"spark.sql.pyspark.inferNestedDictAsStruct.enabled", "false"},
    {"spark.sql.pyspark.jvmStacktrace.enabled", "false"},
    {"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled", "false"},
    {"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled", "false"},
    {"spark.sql.repl.eagerEval.enabled", "false"},
    {"spark.sql.repl.eagerEval.maxNumRows", "20"},
    {"spark.sql.repl.eagerEval.truncate", "20"},
    {"spark.sql.session.localRelationBatchOfChunksSizeBytes", "1073741824"},
    {"spark.sql.session.localRelationCacheThreshold", "1048576"},
    {"spark.sql.session.localRelationChunkSizeBytes", "16777216"},
    {"spark.sql.session.localRelationChunkSizeRows", "100000"},
    {"spark.sql.session.localRelationSizeLimit", "3221225472"},
    {"spark.sql.shuffle.partitions", "200"},
    {"spark.sql.timestampType", "TIMESTAMP_LTZ"},
};

void print_warning(const std::string& message) { std::fprintf(stderr, "warning: %s\n", message.c_str()); }

}  // namespace

Operations::Running::Running(Operations& operations, Label label) : operations_(operations), label_(std::move(label)) {
    const std::lock_guard lock(operations_.mutex_);
    operations_.running_.insert(&label_);
}

Operations::Running::~Running() {
    const std::lock_guard lock(operations_.mutex_);
    operations_.running_.erase(&label_);
    if (operations_.cancelled_.erase(&label_) != 0 && operations_.cancelled_.empty()) operations_.session_.resume();
    operations_.changed_.notify_all();
}

std::vector<std::string> Operations::interrupt(const std::function<bool(const Label&)>& chosen) {
    std::unique_lock lock(mutex_);
    if (std::ranges::none_of(running_, [&](const Label* label) { return chosen(*label); })) return {};
    cancelled_ = running_;
    std::vector<std::string> ids;
    for (const Label* label : cancelled_) ids.push_back(label->id);
    session_.cancel();
    // The client's next call must not meet a session that is still cancelled. A call that is blocked on a client that
    // does not read can hold that up, hence the limit.
    if (!changed_.wait_for(lock, std::chrono::seconds(5), [&] { return cancelled_.empty(); })) {
        cancelled_.clear();
        session_.resume();
    }
    return ids;
}

Client::Client(std::string id, const std::string& lake, std::string server_address)
    : id(std::move(id)),
      server_address(std::move(server_address)),
      own_session(std::make_unique<session::Session>(session::Session::Config{.lake = lake, .warn = print_warning})),
      session(*own_session),
      streams(std::make_unique<Streams>(*this)) {
    // `lochan submit --ledger` names its program there.
    if (const char* job = std::getenv("LOCHAN_LEDGER_JOB")) {
        session::Bookkeeper::start(session, job, [](const std::string& text) { std::fputs(text.c_str(), stderr); });
    }
}

Client::Client(std::string id, std::shared_ptr<Graph> graph, std::string server_address)
    : id(std::move(id)),
      server_address(std::move(server_address)),
      session(graph->declarations().session()),
      graph(std::move(graph)),
      streams(std::make_unique<Streams>(*this)) {}

Client::~Client() = default;

Builder Client::response(std::string_view type) const {
    Builder message(fmt("spark.connect.{}", type));
    message.set("session_id", id).set("server_side_session_id", server_side_id);
    return message;
}

std::optional<std::string> Client::setting(std::string_view key) const {
    const auto value = session.setting(key);
    return value ? value : lookup(kClientDefaults, key);
}

}  // namespace lochan::connect
