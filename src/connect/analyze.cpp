#include "connect/analyze.h"

#include "base/type_json.h"
#include "connect/frames.h"
#include "connect/streams/source.h"
#include "connect/translator.h"
#include "connect/types.h"

namespace lochan::connect {
namespace {

constexpr std::string_view kSparkVersion = "4.2.0";

plan::RelationPtr relation_of(Client& client, const Message& plan) {
    return Translator(client, Translator::Purpose::Inspect).relation(plan["root"]);
}

std::string to_ddl(const Type& structure) {
    return join(structure.children(), ",", [](const Field& field) {
        return fmt("{} {}{}", quote_name_if_needed(field.name), field.type.to_sql(), field.nullable ? "" : " NOT NULL");
    });
}

/// Those that hold a row of the DataFrame's sources.
std::set<std::string> input_files(session::Session& session, const plan::RelationPtr& relation) {
    std::set<std::string> files;
    plan::any_of(relation, [&](const plan::Relation& node) {
        if (node.as<plan::Read>() == nullptr && node.as<plan::TableName>() == nullptr) return false;
        const auto source = std::make_shared<plan::Relation>(node);
        const auto names = plan::make_relation(
            plan::Select{.input = source, .items = {plan::call("input_file_name", {})}, .distinct = true});
        for (const Row& row : collect(session, names)) files.insert(row[0].as_string());
        return false;
    });
    files.erase("");
    return files;
}

void persist(Client& client, const Message& message) {
    const plan::PlanId id = message["relation"]["common"].integer("plan_id");
    if (client.cached_frames.find(id)) return;
    client.session.analyze(*Translator(client, Translator::Purpose::Inspect).relation(message["relation"]));
    const auto frame = std::make_shared<CachedFrame>();
    frame->storage_level = message["storage_level"].serialize();
    client.cached_frames.put(id, frame);
}

void write_storage_level(const Client& client, const Message& relation, const Builder& level) {
    if (const auto frame = client.cached_frames.find(relation["common"].integer("plan_id"))) {
        level.copy_from(Message::parse("spark.connect.StorageLevel", (*frame)->storage_level));
    } else {
        level.set("replication", 1);
    }
}

}  // namespace

Builder analyze_plan(Client& client, const Message& request) {
    const std::string_view kind = request.which("analyze");
    if (kind.empty()) fail("CONNECT_INVALID_PLAN", "The request asks nothing.");
    session::Session& session = client.session;
    const Message question = request[kind];
    Builder response = client.response("AnalyzePlanResponse");
    const Builder answer = response[kind];
    if (kind == "schema") {
        write_type(answer["schema"], Type::structure(session.schema_of(*relation_of(client, question["plan"]))));
    } else if (kind == "explain") {
        answer.set("explain_string", session.explain(*relation_of(client, question["plan"])));
    } else if (kind == "is_local") {
        const plan::RelationPtr relation = relation_of(client, question["plan"]);
        session.analyze(*relation);
        answer.set("is_local", question["plan"]["root"].has("local_relation"));
    } else if (kind == "is_streaming") {
        answer.set("is_streaming", is_streaming(session.analyze(*relation_of(client, question["plan"]))));
    } else if (kind == "input_files") {
        for (const std::string& file : input_files(session, relation_of(client, question["plan"])))
            answer.set("files", file);
    } else if (kind == "spark_version") {
        answer.set("version", kSparkVersion);
    } else if (kind == "ddl_parse") {
        write_type(answer["parsed"], parse_json_or_ddl(question.text("ddl_string")));
    } else if (kind == "json_to_ddl") {
        answer.set("ddl_string", to_ddl(type_from_json(question.text("json_string"))));
    } else if (kind == "same_semantics") {
        answer.set("result",
                   question["target_plan"].serialize_without_ids() == question["other_plan"].serialize_without_ids());
    } else if (kind == "semantic_hash") {
        answer.set("result", static_cast<int32_t>(std::hash<std::string>()(question["plan"].serialize_without_ids())));
    } else if (kind == "persist") {
        persist(client, question);
    } else if (kind == "unpersist") {
        client.cached_frames.erase(question["relation"]["common"].integer("plan_id"));
    } else if (kind == "get_storage_level") {
        write_storage_level(client, question["relation"], answer["storage_level"]);
    } else {
        refuse(fmt("the Spark Connect question '{}'", kind));
    }
    return response;
}

}  // namespace lochan::connect
