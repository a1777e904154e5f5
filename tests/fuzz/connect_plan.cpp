// Translates a Relation message to a plan. Some kinds of relation and expression read files or run code while they are
// translated, so a message is taken only if all of its kinds are known not to.

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>

#include "connect/translator.h"
#include "target.h"

namespace lochan::fuzz {
namespace {

namespace pb = google::protobuf;

constexpr unsigned char kDescriptors[] = {
#include "connect_descriptors.inc"
};

bool is_inert(std::string_view field) {
    static const std::vector<std::string> fields = split(
        "common aggregate collect_metrics deduplicate drop filter hint join lateral_join limit local_relation offset "
        "project range repartition repartition_by_expression sample set_op sort subquery_alias tail to_df to_schema "
        "unpivot with_columns with_columns_renamed with_relations with_watermark literal unresolved_attribute "
        "unresolved_function unresolved_star unresolved_regex alias cast window lambda_function sort_order "
        "unresolved_named_lambda_variable unresolved_extract_value update_fields call_function "
        "named_argument_expression subquery_expression",
        ' ');
    return std::ranges::find(fields, field) != fields.end();
}

bool is_inert(const pb::Message& message) {
    const std::string_view type = message.GetDescriptor()->full_name();
    const bool has_kinds = type == "spark.connect.Relation" || type == "spark.connect.Expression";
    const pb::Reflection& reflection = *message.GetReflection();
    std::vector<const pb::FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    return std::ranges::all_of(fields, [&](const pb::FieldDescriptor* field) {
        if (has_kinds && !is_inert(field->name())) return false;
        if (field->message_type() == nullptr) return true;
        if (!field->is_repeated()) return is_inert(reflection.GetMessage(message, field));
        for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
            if (!is_inert(reflection.GetRepeatedMessage(message, field, i))) return false;
        }
        return true;
    });
}

const pb::Message& relation_prototype() {
    static pb::DescriptorPool pool;
    static pb::DynamicMessageFactory factory;
    pb::FileDescriptorSet files;
    ensure(files.ParseFromArray(kDescriptors, sizeof kDescriptors), "the embedded descriptors parse");
    for (const auto& file : files.file()) pool.BuildFile(file);
    return *factory.GetPrototype(pool.FindMessageTypeByName("spark.connect.Relation"));
}

}  // namespace

void parse(std::string_view input) {
    static const pb::Message& prototype = relation_prototype();
    static auto& client = *new connect::Client("fuzz", "/no-lake", "");
    const connect::Message relation = connect::Message::parse("spark.connect.Relation", input);
    const std::unique_ptr<pb::Message> mirror(prototype.New());
    if (!mirror->ParseFromString(input) || !is_inert(*mirror)) return;
    connect::Translator(client, connect::Translator::Purpose::Inspect).relation(relation);
}

}  // namespace lochan::fuzz
