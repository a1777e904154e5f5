#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

RelationPtr sealed(Select select, Span span) {
    select.hides_input = true;
    return make_relation(std::move(select), span);
}

RelationPtr extend(Cursor& in, RelationPtr input, uint32_t begin) {
    Select select{.input = std::move(input), .items = in.list(named_expression), .forbids_aggregates = true};
    select.items.insert(select.items.begin(), star());
    return make_relation(std::move(select), in.span_from(begin));
}

/// Each assignment sees those before it.
RelationPtr set_columns(Cursor& in, RelationPtr input) {
    do {
        const uint32_t begin = in.offset();
        const Name name = in.name();
        if (name.size() > 1) {
            fail_at(in.span_from(begin), "PARSE_SYNTAX_ERROR", "The pipe operator SET takes a column's name alone.");
        }
        in.expect("=");
        const ExprPtr value = expression(in);
        const Span span = in.span_from(begin);
        input = make_relation(WithColumns{input, {alias(value, name[0], span)}, true}, span);
        in.grow();
    } while (in.accept(","));
    return input;
}

RelationPtr aggregate(Cursor& in, RelationPtr input, uint32_t begin) {
    const Exprs aggregates = in.at("GROUP BY") ? Exprs() : in.list(named_expression);
    Select select{.input = std::move(input), .grouping = Grouping()};
    if (in.accept("GROUP BY")) select.grouping = grouping(in, &select.items);
    for (const ExprPtr& key : select.items) {
        const auto* constant = key->as<Literal>();
        if (constant != nullptr && constant->type.is(TypeKind::Int))
            refuse("a position in the GROUP BY of |> AGGREGATE", key->span);
    }
    select.items.insert(select.items.end(), aggregates.begin(), aggregates.end());
    return sealed(std::move(select), in.span_from(begin));
}

}  // namespace

bool at_pipe(const Cursor& in) {
    if (in.at("|>")) return true;
    return in.at("|") && !in.at_item_end(2) &&
           in.at_any(
               {"SELECT",     "EXTEND",      "SET",        "DROP",          "AS",          "WHERE",      "PIVOT",
                "UNPIVOT",    "TABLESAMPLE", "AGGREGATE",  "JOIN",          "INNER JOIN",  "CROSS JOIN", "LEFT JOIN",
                "LEFT OUTER", "LEFT SEMI",   "LEFT ANTI",  "RIGHT JOIN",    "RIGHT OUTER", "FULL JOIN",  "FULL OUTER",
                "SEMI JOIN",  "ANTI JOIN",   "NATURAL",    "UNION",         "EXCEPT",      "MINUS",      "INTERSECT",
                "ORDER BY",   "SORT BY",     "CLUSTER BY", "DISTRIBUTE BY", "LIMIT",       "OFFSET"},
               1);
}

RelationPtr pipe_operator(Cursor& in, RelationPtr input) {
    const uint32_t begin = in.advance().span.begin;
    in.grow();
    if (in.at("SELECT")) {
        const RelationPtr selected = select_query(in, std::move(input));
        return sealed(std::get<Select>(selected->node), selected->span);
    }
    if (in.accept("EXTEND")) return extend(in, std::move(input), begin);
    if (in.accept("SET")) return set_columns(in, std::move(input));
    if (in.accept("AGGREGATE")) return aggregate(in, std::move(input), begin);
    if (in.accept("DROP")) {
        Star rest{.except = in.list(&Cursor::name)};
        const Span span = in.span_from(begin);
        return sealed({std::move(input), {make_expr(std::move(rest), span)}}, span);
    }
    if (in.accept("AS")) {
        std::string name = in.declared_name();
        return aliased(std::move(input), std::move(name), in.span_from(begin));
    }
    if (in.accept("WHERE")) {
        const ExprPtr condition = expression(in);
        return filter(std::move(input), condition, condition->span);
    }
    for (const auto rule : {try_pivot, try_sample, try_join}) {
        if (auto result = rule(in, input)) return result;
    }
    if (auto result = try_set_operation(in, input, query_primary)) return result;
    RelationPtr result = query_organization(in, input, begin);
    if (result == input) in.expected("a pipe operator such as SELECT, WHERE, EXTEND, AGGREGATE, JOIN or ORDER BY");
    return result;
}

}  // namespace lochan::sql
