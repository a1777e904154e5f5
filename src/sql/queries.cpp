#include <algorithm>

#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

bool at_set_operator(const Cursor& in, size_t ahead = 0) {
    return in.at_any({"UNION", "EXCEPT", "MINUS", "INTERSECT"}, ahead);
}

bool at_organization(const Cursor& in, size_t ahead) {
    return in.at_any({"ORDER BY", "SORT BY", "CLUSTER BY", "DISTRIBUTE BY", "LIMIT", "OFFSET"}, ahead);
}

CommonTable common_table(Cursor& in) {
    const uint32_t begin = in.offset();
    CommonTable table{in.declared_name()};
    if (in.at("(") && !at_query(in, 1)) table.columns = name_list(in);
    if (in.accept("MAX RECURSION LEVEL")) table.max_recursion = in.small_integer();
    in.accept("AS");
    table.query = bracketed_query(in);
    table.span = in.span_from(begin);
    return table;
}

/// `FROM t`, perhaps followed by SELECTs, whose rows are put together.
RelationPtr from_query(Cursor& in, const RelationPtr& from) {
    RelationPtr result;
    while (in.at("SELECT")) {
        const uint32_t begin = in.offset();
        RelationPtr next = query_organization(in, select_query(in, from), begin);
        result = result ? make_relation(SetOperation{SetOperation::Kind::Union, result, next, true}, next->span) : next;
        in.grow();
    }
    return result ? result : select(from, {star({}, from->span)}, from->span);
}

/// INTERSECT binds tighter than UNION and EXCEPT.
RelationPtr intersections(Cursor& in, RelationPtr left) {
    if (in.at("INTERSECT") && in.enabled("spark.sql.legacy.setopsPrecedence.enabled")) return left;
    while (in.at("INTERSECT")) left = try_set_operation(in, left, query_primary);
    return left;
}

RelationPtr set_operand(Cursor& in) { return intersections(in, query_primary(in)); }

RelationPtr ordering(Cursor& in, RelationPtr input) {
    const uint32_t begin = in.offset();
    if (in.accept("ORDER BY")) {
        auto keys = in.list(sort_key);
        if (in.at_any({"CLUSTER BY", "DISTRIBUTE BY", "SORT BY"})) {
            fail_at(in.peek().span, "UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES",
                    "ORDER BY cannot go with SORT BY, DISTRIBUTE BY or CLUSTER BY. Keep one.");
        }
        return make_relation(Sort{std::move(input), std::move(keys)}, in.span_from(begin));
    }
    std::vector<SortKey> keys;
    if (const auto clause = in.accept_any({"CLUSTER BY", "DISTRIBUTE BY"}); !clause.empty()) {
        const Exprs values = in.list(expression);
        input = make_relation(Repartition{input, values}, in.span_from(begin));
        if (clause == "CLUSTER BY") {
            for (const ExprPtr& value : values) keys.push_back({value});
        }
    }
    if (keys.empty() && in.accept("SORT BY")) keys = in.list(sort_key);
    return keys.empty() ? input : make_relation(Sort{input, std::move(keys), false}, in.span_from(begin));
}

}  // namespace

bool at_query(const Cursor& in, size_t ahead) {
    for (int depth = 0; in.at("(", ahead); ++ahead) {
        // Too deep for either reading, which the parse itself then reports.
        if (++depth > kMaxNesting) return true;
        const size_t after = in.after_brackets(ahead);
        if (!in.at_end(after) && !in.at_any({")", "|>"}, after) && !at_set_operator(in, after) &&
            !at_organization(in, after)) {
            return false;
        }
    }
    // The same words can be columns' names, if an operator or nothing follows.
    if (!in.at_any({"SELECT", "WITH", "VALUES", "TABLE", "FROM"}, ahead) || in.at_item_end(ahead + 1)) return false;
    if (in.peek(ahead + 1).kind != TokenKind::Symbol) return !in.at_any({"IS", "AS", "AND", "OR", "IN ("}, ahead + 1);
    if (in.at("SELECT", ahead)) return !in.at_any({".", "="}, ahead + 1);
    return in.at("(", ahead + 1) || (in.at("VALUES", ahead) && in.at_any({"-", "?", ":"}, ahead + 1));
}

With common_tables(Cursor& in) {
    in.expect("WITH");
    With with;
    with.recursive = !in.at("AS", 1) && in.at_name(1) && in.accept("RECURSIVE");
    with.tables = in.list(common_table);
    for (auto table = with.tables.begin(); table != with.tables.end(); ++table) {
        if (table->max_recursion && !with.recursive) {
            fail_at(table->span, "PARSE_SYNTAX_ERROR", "MAX RECURSION LEVEL needs WITH RECURSIVE.");
        }
        const auto same_name = [&](const CommonTable& other) { return equals_ignore_case(other.name, table->name); };
        if (std::any_of(with.tables.begin(), table, same_name)) {
            fail_at(table->span, "DUPLICATED_CTE_NAMES", "WITH defines {} twice. Rename one.", quote_name(table->name));
        }
    }
    return with;
}

RelationPtr within(With tables, RelationPtr input) {
    if (tables.tables.empty()) return input;
    const Span span = input->span;
    tables.input = std::move(input);
    return make_relation(std::move(tables), span);
}

RelationPtr query(Cursor& in) {
    const Cursor::Nested nested(in);
    With tables = in.at("WITH") ? common_tables(in) : With();
    return within(std::move(tables), query_body(in));
}

RelationPtr bracketed_query(Cursor& in) {
    in.expect("(");
    RelationPtr result = query(in);
    in.expect(")");
    return result;
}

RelationPtr query_body(Cursor& in, RelationPtr from) {
    const uint32_t begin = from ? from->span.begin : in.offset();
    RelationPtr result = intersections(in, from ? from_query(in, from) : query_primary(in));
    while (at_set_operator(in) || at_pipe(in)) {
        result = at_pipe(in) ? pipe_operator(in, result) : try_set_operation(in, result, set_operand);
    }
    return query_organization(in, std::move(result), begin);
}

RelationPtr query_primary(Cursor& in) {
    if (in.at("SELECT")) return select_query(in);
    if (in.at("(")) return bracketed_query(in);
    if (in.at("VALUES")) return inline_table(in);
    if (in.at("FROM")) return from_query(in, from_clause(in));
    if (in.accept("TABLE")) return table_name(in);
    in.expected("a query");
}

RelationPtr try_set_operation(Cursor& in, RelationPtr left, RelationPtr (*right)(Cursor&)) {
    if (!at_set_operator(in)) return nullptr;
    const Token& word = in.advance();
    using Kind = SetOperation::Kind;
    SetOperation operation{word.key == "UNION"       ? Kind::Union
                           : word.key == "INTERSECT" ? Kind::Intersect
                                                     : Kind::Except,
                           std::move(left)};
    operation.all = in.accept_any({"ALL", "DISTINCT"}) == "ALL";
    operation.right = right(in);
    in.grow();
    return make_relation(std::move(operation), word.span);
}

RelationPtr query_organization(Cursor& in, RelationPtr input, uint32_t begin) {
    input = ordering(in, std::move(input));
    fill_windows(in, window_clause(in), begin);
    if (!in.at_any({"LIMIT", "OFFSET"})) return input;
    const uint32_t limit_begin = in.offset();
    Limit limit{std::move(input)};
    if (!in.accept("LIMIT ALL") && in.accept("LIMIT")) limit.count = expression(in);
    if (in.accept("OFFSET")) limit.offset = expression(in);
    return make_relation(std::move(limit), in.span_from(limit_begin));
}

}  // namespace lochan::sql
