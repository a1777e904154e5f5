#include "session/compose.h"

#include "sql/parser.h"

namespace lochan::session {

RelationPtr compose(std::string_view text, const std::map<std::string, RelationPtr>& inputs) {
    return plan::rewrite(sql::parse_query(text), [&](const RelationPtr& relation) -> RelationPtr {
        const auto* table = relation->as<plan::TableName>();
        return table != nullptr ? plan::aliased(inputs.at(table->name.at(0)), table->name[0]) : nullptr;
    });
}

RelationPtr by_position(RelationPtr relation, size_t width) {
    std::vector<std::string> names;
    for (size_t i = 0; i < width; ++i) names.push_back(fmt("c{}", i));
    return plan::make_relation(plan::ToDF{std::move(relation), std::move(names)});
}

std::vector<Row> collect(Session& session, const RelationPtr& relation) {
    return engine::collect_rows(*session.query(*relation).rows);
}

}  // namespace lochan::session
