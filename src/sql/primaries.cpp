#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

ExprPtr case_expression(Cursor& in) {
    const uint32_t begin = in.advance().span.begin;
    const ExprPtr subject = in.at("WHEN") ? nullptr : expression(in);
    Exprs operands;
    in.expect("WHEN");
    do {
        const ExprPtr test = expression(in);
        operands.push_back(subject ? call("=", {subject, test}, test->span) : test);
        in.expect("THEN");
        operands.push_back(expression(in));
    } while (in.accept("WHEN"));
    if (in.accept("ELSE")) operands.push_back(expression(in));
    in.expect("END");
    return call("when", std::move(operands), in.span_from(begin));
}

bool at_case_expression(const Cursor& in) {
    if (!in.at("CASE") || in.at_item_end(1) || in.at_any({"FROM", "AS", "IS"}, 1)) return false;
    return in.peek(1).kind != TokenKind::Symbol || in.at_any({"(", "-", "+", "~", "!", "?", ":"}, 1);
}

ExprPtr lambda(Cursor& in) {
    const uint32_t begin = in.offset();
    auto parameters = in.at("(") ? name_list(in) : std::vector{in.identifier()};
    in.expect("->");
    ExprPtr body = expression(in);
    return make_expr(Lambda{std::move(parameters), std::move(body)}, in.span_from(begin));
}

ExprPtr subquery(Cursor& in, Subquery::Kind kind, uint32_t begin) {
    RelationPtr rows = bracketed_query(in);
    return make_expr(Subquery{kind, std::move(rows)}, in.span_from(begin));
}

ExprPtr bracketed_expression(Cursor& in) {
    const uint32_t begin = in.offset();
    if (in.at("->", in.after_brackets())) return lambda(in);
    if (at_query(in, 1)) return subquery(in, Subquery::Kind::Scalar, begin);
    Exprs members = in.bracketed_list(named_expression);
    if (members.size() > 1) {
        return make_expr(Call{.name = {"struct"}, .arguments = std::move(members), .is_row = true},
                         in.span_from(begin));
    }
    if (members[0]->as<Alias>() != nullptr) {
        fail_at(members[0]->span, "PARSE_SYNTAX_ERROR", "Syntax error: an alias cannot be inside these brackets.");
    }
    return members[0];
}

/// From the `*` on.
ExprPtr star_expression(Cursor& in, Name qualifier, uint32_t begin) {
    in.expect("*");
    Star all{std::move(qualifier)};
    if (in.at("EXCEPT (") && !at_query(in, 2)) {
        in.advance();
        all.except = in.bracketed_list(&Cursor::name);
    }
    return make_expr(std::move(all), in.span_from(begin));
}

/// A column, `table.*` or a call.
ExprPtr named_thing(Cursor& in) {
    const uint32_t begin = in.offset();
    Name name;
    bool last_is_quoted = false;
    do {
        if (in.at("*")) return star_expression(in, std::move(name), begin);
        last_is_quoted = in.peek().kind == TokenKind::QuotedName;
        in.append_name_parts(name);
    } while (in.accept("."));
    // In `REPLACE WHERE a = b (SELECT ...)` the brackets hold the rows to insert.
    const bool at_last_query = in.at_any({"( SELECT", "( VALUES ("}) && in.at_end(in.after_brackets());
    if (in.at("(") && !at_last_query) return function_call(in, std::move(name), begin);
    if (last_is_quoted && in.enabled("spark.sql.parser.quotedRegexColumnNames")) {
        refuse("spark.sql.parser.quotedRegexColumnNames", in.span_from(begin));
    }
    return column(std::move(name), in.span_from(begin));
}

ExprPtr operand(Cursor& in) {
    const uint32_t begin = in.offset();
    if (auto constant = try_literal(in)) return constant;
    if (in.at("(")) return bracketed_expression(in);
    if (in.at("*")) return star_expression(in, {}, begin);
    if (!in.at_name()) in.expected("an expression");
    if (in.at("->", 1)) return lambda(in);
    if (at_case_expression(in)) return case_expression(in);
    if (in.at("EXISTS (") && at_query(in, 2)) {
        in.advance();
        return subquery(in, Subquery::Kind::Exists, begin);
    }
    if (auto special = try_special_call(in)) return special;
    return named_thing(in);
}

std::string variant_key(const std::string& key) {
    return key.find('\'') == std::string::npos ? fmt("['{}']", key) : fmt("[\"{}\"]", key);
}

/// What follows the colon of `value:a.b[0]`.
std::string variant_path(Cursor& in) {
    std::string path = "$";
    const auto add_field = [&] {
        const bool quoted = in.peek().kind == TokenKind::QuotedName;
        const std::string name = in.identifier();
        // As in Spark, a dot in backticks still leads into an object; only `['a.b']` is one key.
        path += quoted && name.find('.') == std::string::npos ? variant_key(name) : "." + name;
    };
    if (!in.at("[")) add_field();
    while (in.at_any({".", "["})) {
        if (in.advance().key == ".") {
            add_field();
            continue;
        }
        path += in.at_string() ? variant_key(in.string()) : fmt("[{}]", in.small_integer());
        in.expect("]");
    }
    return path;
}

ExprPtr try_postfix(Cursor& in, const ExprPtr& value, uint32_t begin) {
    if (in.at_any({"[", "."})) {
        const bool is_field = in.advance().key == ".";
        ExprPtr key = is_field ? string_literal(in.identifier()) : expression(in);
        if (!is_field) in.expect("]");
        return make_expr(Extract{value, std::move(key)}, in.span_from(begin));
    }
    if (in.accept("::")) {
        Type type = data_type(in);
        return cast(value, std::move(type), in.span_from(begin));
    }
    if (in.accept(":")) {
        std::string path = variant_path(in);
        return make_expr(VariantPath{value, std::move(path)}, in.span_from(begin));
    }
    if (in.at_name(1) && !in.at("FROM", 1) && in.accept("COLLATE")) {
        std::string collation = in.name().back();
        return make_expr(Collate{value, std::move(collation)}, in.span_from(begin));
    }
    return nullptr;
}

}  // namespace

ExprPtr primary_expression(Cursor& in) {
    const uint32_t begin = in.offset();
    ExprPtr value = operand(in);
    while (auto outer = try_postfix(in, value, begin)) {
        value = std::move(outer);
        in.grow();
    }
    return value;
}

}  // namespace lochan::sql
