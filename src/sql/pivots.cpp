#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

ExprPtr column_reference(Cursor& in) {
    const uint32_t begin = in.offset();
    Name name = in.name();
    return column(std::move(name), in.span_from(begin));
}

Exprs one_or_more_columns(Cursor& in) {
    return in.at("(") ? in.bracketed_list(column_reference) : Exprs{column_reference(in)};
}

RelationPtr pivot(Cursor& in, RelationPtr input, uint32_t begin) {
    in.expect("(");
    Pivot result{std::move(input), in.list(named_expression)};
    in.expect("FOR");
    result.columns = one_or_more_columns(in);
    in.expect("IN");
    result.values = in.bracketed_list(named_expression);
    in.expect(")");
    return make_relation(std::move(result), in.span_from(begin));
}

Unpivot::Group unpivot_group(Cursor& in) {
    Unpivot::Group group{one_or_more_columns(in)};
    if (in.accept("AS") || in.at_name()) group.label = in.declared_name();
    return group;
}

RelationPtr unpivot(Cursor& in, RelationPtr input, uint32_t begin) {
    Unpivot result{std::move(input)};
    result.include_nulls = in.accept_any({"INCLUDE NULLS", "EXCLUDE NULLS"}) == "INCLUDE NULLS";
    in.expect("(");
    result.value_columns = in.at("(") ? name_list(in) : std::vector{in.identifier()};
    in.expect("FOR");
    result.name_column = in.identifier();
    in.expect("IN");
    result.groups = in.bracketed_list(unpivot_group);
    in.expect(")");
    return make_relation(std::move(result), in.span_from(begin));
}

}  // namespace

RelationPtr try_pivot(Cursor& in, RelationPtr input) {
    if (!in.at_any({"PIVOT", "UNPIVOT"})) return nullptr;
    const Token& word = in.advance();
    RelationPtr result = (word.key == "PIVOT" ? pivot : unpivot)(in, std::move(input), word.span.begin);
    std::string name = table_alias(in);
    return name.empty() ? result : aliased(result, std::move(name), result->span);
}

}  // namespace lochan::sql
