#include "sql/best_matches.h"
#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

constexpr std::string_view kUnnamedSubquery = "__auto_generated_subquery_name";

bool at_table_alias(const Cursor& in) {
    // These are the only words that Spark never takes as a table's alias.
    if (in.at_any({"ANTI", "CROSS", "EXCEPT", "FULL", "INNER", "INTERSECT", "JOIN", "LATERAL", "LEFT", "MINUS",
                   "NATURAL", "ON", "RIGHT", "SEMI", "UNION", "USING"})) {
        return false;
    }
    if (in.at_any({"PIVOT (", "UNPIVOT (", "UNPIVOT INCLUDE", "UNPIVOT EXCLUDE", "TABLESAMPLE", "WITH (",
                   "APPROX NEAREST", "EXACT NEAREST"}))
        return false;
    return at_bare_alias(in) && !(in.at("SET") && !in.at_item_end(1));
}

/// `default_name` is for a relation that must hide its inner names even without an alias.
RelationPtr with_alias(Cursor& in, RelationPtr input, std::string_view default_name = {}) {
    const uint32_t begin = input->span.begin;
    Aliased result{std::move(input), table_alias(in)};
    if (!result.name.empty() && in.at("(")) result.columns = name_list(in);
    if (result.name.empty()) result.name = default_name;
    return result.name.empty() ? result.input : make_relation(std::move(result), in.span_from(begin));
}

RelationPtr with_sample_and_alias(Cursor& in, RelationPtr input, std::string_view default_name = {}) {
    if (auto sampled = try_sample(in, input)) input = std::move(sampled);
    if (in.at("WATERMARK") && in.at_name(1) && in.at("DELAY", 2)) refuse("WATERMARK", in.peek().span);
    return with_alias(in, std::move(input), default_name);
}

double sample_fraction(Cursor& in) {
    if (!in.accept("BUCKET")) {
        const double percent = in.number();
        in.expect("PERCENT");
        return percent / 100;
    }
    const double bucket = in.small_integer();
    in.expect("OUT OF");
    const double count = in.small_integer();
    if (in.at("ON")) refuse("TABLESAMPLE (BUCKET ... ON ...)", in.peek().span);
    return bucket / count;
}

/// A table or a table function.
RelationPtr named_relation(Cursor& in, bool streaming) {
    const uint32_t begin = in.offset();
    Name name = in.name();
    if (in.at("(")) {
        Exprs values = arguments(in);
        return make_relation(TableFunction{std::move(name), std::move(values), streaming}, in.span_from(begin));
    }
    if (in.at("CHANGES FROM")) refuse("the CHANGES clause (table_changes gives the same rows)", in.peek().span);
    TableName table{.name = std::move(name), .as_of = time_travel(in), .streaming = streaming};
    table.options = relation_options(in);
    return make_relation(std::move(table), in.span_from(begin));
}

bool at_stream(const Cursor& in) {
    if (!in.at("STREAM")) return false;
    if (in.at("(", 1)) return true;
    return in.at_name(1) &&
           !in.at_any({"AS", "WHERE", "GROUP", "ORDER", "LIMIT", "JOIN", "LEFT", "INNER", "ON", "UNION"}, 1);
}

RelationPtr stream_relation(Cursor& in) {
    in.expect("STREAM");
    const bool bracketed = in.accept("(");
    RelationPtr result = named_relation(in, true);
    if (bracketed) in.expect(")");
    return result;
}

/// Reads LATERAL, if there, and checks what follows.
bool lateral(Cursor& in) {
    if (in.at_item_end(1) || !in.accept("LATERAL")) return false;
    size_t ahead = 0;
    while (in.at_name(ahead) && in.at(".", ahead + 1)) ahead += 2;
    if (in.at("(") ? !at_query(in, 1) : !in.at("(", ahead + 1)) {
        fail_at(in.peek().span, "INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC",
                "LATERAL must be followed by a subquery or a table function.");
    }
    return true;
}

RelationPtr joins_and_pivots(Cursor& in, RelationPtr left) {
    while (true) {
        RelationPtr outer = try_join(in, left);
        if (!outer) outer = try_pivot(in, left);
        if (!outer) return left;
        left = std::move(outer);
        in.grow();
    }
}

std::optional<JoinKind> try_join_kind(Cursor& in) {
    constexpr std::pair<std::string_view, JoinKind> kKinds[] = {
        {"INNER", JoinKind::Inner},     {"CROSS", JoinKind::Cross},     {"LEFT SEMI", JoinKind::Semi},
        {"SEMI", JoinKind::Semi},       {"LEFT ANTI", JoinKind::Anti},  {"ANTI", JoinKind::Anti},
        {"LEFT OUTER", JoinKind::Left}, {"LEFT", JoinKind::Left},       {"RIGHT OUTER", JoinKind::Right},
        {"RIGHT", JoinKind::Right},     {"FULL OUTER", JoinKind::Full}, {"FULL", JoinKind::Full},
    };
    for (const auto& [phrase, kind] : kKinds) {
        if (in.accept(phrase)) return kind;
    }
    return in.at("JOIN") ? std::optional(JoinKind::Inner) : std::nullopt;
}

void check_join(const Join& join, Span span) {
    if (join.natural && (join.lateral || join.kind == JoinKind::Cross)) {
        fail_at(span, "INCOMPATIBLE_JOIN_TYPES", "A join cannot be both NATURAL and {}.",
                join.lateral ? "LATERAL" : "CROSS");
    }
    if (!join.lateral) return;
    if (!join.using_columns.empty()) {
        fail_at(span, "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING",
                "A LATERAL join cannot have USING. Write the condition with ON.");
    }
    if (join.kind != JoinKind::Inner && join.kind != JoinKind::Cross && join.kind != JoinKind::Left) {
        fail_at(span, "INVALID_LATERAL_JOIN_TYPE", "A LATERAL join must be INNER, CROSS or LEFT.");
    }
}

}  // namespace

std::string table_alias(Cursor& in) { return in.accept("AS") || at_table_alias(in) ? in.declared_name() : ""; }

Options relation_options(Cursor& in) { return in.at("(", 1) && in.accept("WITH") ? options(in) : Options(); }

TimeTravel time_travel(Cursor& in) {
    TimeTravel result;
    if (in.at("AS OF", 2)) in.accept("FOR");
    if (!in.accept_any({"VERSION AS OF", "SYSTEM_VERSION AS OF"}).empty()) {
        result.version =
            in.peek().kind == TokenKind::String || in.at_parameter() ? constant_text(in) : fmt("{}", in.integer());
    } else if (!in.accept_any({"TIMESTAMP AS OF", "SYSTEM_TIME AS OF"}).empty()) {
        result.timestamp = value_expression(in);
    }
    return result;
}

RelationPtr table_name(Cursor& in) {
    const uint32_t begin = in.offset();
    Name name = in.name();
    return table(std::move(name), in.span_from(begin));
}

RelationPtr inline_table(Cursor& in) {
    const uint32_t begin = in.offset();
    in.expect("VALUES");
    Values values;
    do values.rows.push_back(row_members(expression(in)));
    while (in.accept(","));
    std::string name = table_alias(in);
    if (!name.empty() && in.at("(")) values.names = name_list(in);
    const Span span = in.span_from(begin);
    RelationPtr rows = make_relation(std::move(values), span);
    return name.empty() ? rows : aliased(std::move(rows), std::move(name), span);
}

RelationPtr relation_primary(Cursor& in) {
    const Cursor::Nested nested(in);
    if (in.at("VALUES") && at_query(in) && !in.at_any({"WHERE", "JOIN", "ORDER", "GROUP", "LIMIT"}, 1))
        return inline_table(in);
    if (at_stream(in)) return with_sample_and_alias(in, stream_relation(in));
    if (in.at_name()) return with_sample_and_alias(in, named_relation(in, false));
    if (!in.at("(")) in.expected("a table or a subquery");
    if (at_query(in, 1)) return with_sample_and_alias(in, bracketed_query(in), kUnnamedSubquery);
    in.expect("(");
    RelationPtr inner = joins_and_pivots(in, relation_primary(in));
    in.expect(")");
    return with_sample_and_alias(in, std::move(inner));
}

RelationPtr try_sample(Cursor& in, RelationPtr input) {
    const uint32_t begin = in.offset();
    if (in.at("TABLESAMPLE SYSTEM (")) refuse("TABLESAMPLE SYSTEM", in.peek().span);
    if (in.accept_any({"TABLESAMPLE (", "TABLESAMPLE BERNOULLI ("}).empty()) return nullptr;
    const bool by_fraction = in.at("BUCKET") || in.at("PERCENT", 1) || in.at("PERCENT", 2);
    const double fraction = by_fraction ? sample_fraction(in) : 1;
    const ExprPtr rows = by_fraction ? nullptr : expression(in);
    if (rows) in.expect("ROWS");
    in.expect(")");
    Sample sample{.input = input, .upper = fraction};
    if (in.accept("REPEATABLE (")) {
        sample.seed = in.integer();
        in.expect(")");
    }
    const Span span = in.span_from(begin);
    if (!(fraction >= 0 && fraction <= 1)) fail_at(span, "PARSE_SYNTAX_ERROR", "A sample takes from 0 to 100 percent.");
    return rows ? make_relation(Limit{std::move(input), rows}, span) : make_relation(std::move(sample), span);
}

RelationPtr try_join(Cursor& in, RelationPtr left) {
    const uint32_t begin = in.offset();
    const bool natural = in.accept("NATURAL");
    const auto kind = try_join_kind(in);
    if (!kind && !natural) return nullptr;
    in.expect("JOIN");
    Join join{.left = std::move(left), .kind = *kind, .natural = natural, .lateral = lateral(in)};
    join.right = relation_primary(in);
    if (!natural && !join.lateral && !in.accept_any({"APPROX NEAREST", "EXACT NEAREST"}).empty()) {
        const int64_t count = in.at("BY") ? 1 : in.integer();
        const bool by_similarity = in.expect_any({"BY DISTANCE", "BY SIMILARITY"}) == "BY SIMILARITY";
        return nearest_join(std::move(join), expression(in), by_similarity, count);
    }
    if (!natural && in.accept("ON")) {
        join.condition = expression(in);
    } else if (!natural && in.accept("USING")) {
        join.using_columns = name_list(in);
    }
    check_join(join, in.span_from(begin));
    return make_relation(std::move(join), in.span_from(begin));
}

RelationPtr lateral_views(Cursor& in, RelationPtr input) {
    while (in.at("LATERAL VIEW")) {
        const uint32_t begin = in.offset();
        in.expect("LATERAL VIEW");
        LateralView view{.input = std::move(input), .outer = in.accept("OUTER")};
        const uint32_t call_begin = in.offset();
        Call generator{in.name(), arguments(in)};
        view.generator = make_expr(std::move(generator), in.span_from(call_begin));
        // Spark wants an alias, and in `explode(a) AS x` takes the word AS for it.
        view.alias = in.identifier();
        if (in.accept("AS") || at_table_alias(in)) view.columns = in.list(&Cursor::identifier);
        input = make_relation(std::move(view), in.span_from(begin));
        in.grow();
    }
    return input;
}

RelationPtr from_clause(Cursor& in) {
    const uint32_t begin = in.offset();
    in.expect("FROM");
    RelationPtr result;
    // A comma binds as tightly as JOIN: `a, b JOIN c` is `(a, b) JOIN c`.
    do {
        const bool is_lateral = lateral(in);
        RelationPtr next = relation_primary(in);
        if (result)
            next = make_relation(Join{.left = result, .right = next, .lateral = is_lateral}, in.span_from(begin));
        result = joins_and_pivots(in, std::move(next));
        in.grow();
    } while (in.accept(","));
    result = lateral_views(in, std::move(result));
    if (in.at_any({"PIVOT (", "UNPIVOT"})) {
        fail_at(in.peek().span, "NOT_ALLOWED_IN_FROM.LATERAL_WITH_" + in.peek().key,
                "{} cannot follow LATERAL VIEW. Put the view in a subquery.", in.peek().key);
    }
    return result;
}

}  // namespace lochan::sql
