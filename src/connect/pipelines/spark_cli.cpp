#include "connect/pipelines/spark_cli.h"

#include <filesystem>

#include "connect/pipelines/define.h"
#include "connect/pipelines/graph.h"
#include "pipeline/run.h"
#include "session/paths.h"

namespace lochan::connect {

/// Definitions are checked as they come, and kept as messages, since a run has a session of its own.
struct SentPipeline {
    SentPipeline(pipeline::Spec spec, session::Session& session) : declarations(std::move(spec), session) {}

    pipeline::Declarations declarations;
    Graph graph{declarations};
    std::vector<Message> commands;
};

namespace {

namespace fs = std::filesystem;

void create_graph(Client& client, const Message& message, const Builder& result) {
    const pipeline::Spec spec{.folder = fs::current_path(),
                              .catalog = message.optional_text("default_catalog"),
                              .database = message.optional_text("default_database"),
                              .configuration = message.properties("sql_conf")};
    client.sent_pipeline = std::make_shared<SentPipeline>(spec, client.session);
    client.graph = {client.sent_pipeline, &client.sent_pipeline->graph};
    result["create_dataflow_graph_result"].set("dataflow_graph_id", random_uuid());
}

/// The client sends neither the pipeline's name nor its folder. Its storage usually lies in that folder, and then it is
/// the same pipeline as for `lochan run`. Otherwise the storage names it.
pipeline::Spec spec_for_storage(pipeline::Spec spec, const std::string& storage) {
    spec.name = spec.storage = storage;
    const fs::path folder = fs::path(session::absolute_path(storage)).parent_path();
    if (!fs::exists(folder / "spark-pipeline.yml") && !fs::exists(folder / "spark-pipeline.yaml")) return spec;
    if (const pipeline::Spec found = pipeline::read_spec(folder); found.storage == storage) {
        spec.name = found.name;
        spec.folder = found.folder;
    }
    return spec;
}

void start_run(Client& client, const SentPipeline& sent, const Message& message, const SendEvent& send) {
    const std::stop_source stop;
    std::set<std::string> told;
    const pipeline::RunOptions options{
        .dry_run = message.flag("dry"),
        .refresh = message.texts("refresh_selection"),
        .full_refresh = message.texts("full_refresh_selection"),
        .full_refresh_all = message.flag("full_refresh_all"),
        .read_python =
            [&](const pipeline::Spec&, pipeline::Declarations& declarations) {
                Client replaying(client.id, std::make_shared<Graph>(declarations), client.server_address);
                for (const Message& command : sent.commands) define_in_graph(replaying, command);
                declarations.set_unrepeatable();
            },
        .progress =
            [&](const pipeline::Report& report) {
                for (const pipeline::TableReport& table : report.tables) {
                    if (table.state != pipeline::TableState::Running || !told.insert(table.name).second) continue;
                    if (!send(fmt("Updating {}.", table.name))) stop.request_stop();
                }
            },
        .stop = stop.get_token()};
    const pipeline::Report report = pipeline::run(
        {.lake = client.session.lake(), .spec = spec_for_storage(sent.declarations.spec(), message.text("storage"))},
        options);
    if (!report.error.empty()) fail("PIPELINE_RUN_FAILED", "{}", report.error);
    send(pipeline::to_text(report, false));
}

}  // namespace

void run_pipeline_command(Client& client, const Message& command, const Builder& result, const SendEvent& send) {
    const std::string_view kind = command.which("command_type");
    if (kind == "create_dataflow_graph") return create_graph(client, command[kind], result);
    const std::shared_ptr<SentPipeline> sent = client.sent_pipeline;
    if (!sent) fail("DATAFLOW_GRAPH_NOT_FOUND", "This session has no graph. A graph is made first, and runs once.");
    if (kind != "start_run" && kind != "drop_dataflow_graph") {
        define_in_graph(client, command);
        sent->commands.push_back(command);
        return;
    }
    client.sent_pipeline = nullptr;
    client.graph = nullptr;
    if (kind == "start_run") start_run(client, *sent, command[kind], send);
}

}  // namespace lochan::connect
