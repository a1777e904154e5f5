#include "json/path.h"
#include "json/reader.h"
#include "json/writer.h"
#include "target.h"

void lochan::fuzz::parse(std::string_view input) {
    const std::string text = repair_utf8(input);
    json::Document lenient({true, true, true, true, true, true, true});
    if (const json::Node* root = lenient.parse(text)) {
        std::string printed;
        json::append_node(printed, *root);
        ensure(json::Document().parse(printed) != nullptr, "printed JSON parses");
        if (const auto path = json::Path::parse(std::string_view(text).substr(lenient.consumed())))
            path->extract(*root);
    }

    const json::SparkOptions options({{"inferTimestamp", "true"}, {"prefersDecimal", "true"}}, {});
    const auto open = [&] { return records::Input(records::bytes_of(std::string(input)), input.size() + 4); };
    const auto type = json::infer(open(), "", options).type(options);
    if (!type || !type->is(TypeKind::Struct)) return;
    json::Layout layout{
        options, {std::make_shared<engine::Types>(engine::types_of(type->children()))}, type->children()};
    for (size_t i = 0; i < layout.fields.size(); ++i) layout.outputs.push_back(i);
    engine::collect_rows(*json::read(open(), "", layout));
}
