#include "sql/parser.h"

#include "sql/grammar.h"

namespace lochan::sql {
namespace {

template <class Rule>
auto parse_whole(std::string_view text, const ParseOptions& options, Rule rule) {
    Cursor in(text, options);
    if (in.peek().kind == TokenKind::End)
        fail("PARSE_EMPTY_STATEMENT", "There is nothing to parse: the text is empty.");
    auto result = std::invoke(rule, in);
    in.expect_end();
    return result;
}

/// Whether the text is one type, as against a list of fields, whose first word is a name.
bool at_lone_type(const Cursor& in) {
    if (in.at_any(
            {"INTERVAL YEAR", "INTERVAL MONTH", "INTERVAL DAY", "INTERVAL HOUR", "INTERVAL MINUTE", "INTERVAL SECOND"}))
        return true;
    return (!in.at_name(1) && !in.at_any({":", "-"}, 1)) || in.at_any({"COLLATE", "WITH LOCAL", "WITHOUT TIME"}, 1);
}

Type type_or_fields(Cursor& in) { return at_lone_type(in) ? data_type(in) : Type::structure(in.list(field)); }

}  // namespace

plan::StatementPtr statement(Cursor& in) {
    for (const auto rule : {try_data_statement, try_create_statement, try_alter_statement, try_upkeep_statement,
                            try_session_statement, try_show_statement}) {
        if (auto result = rule(in)) return result;
    }
    const Token& first = in.peek();
    if (in.at_any({"AUTO CDC", "APPLY CHANGES"})) fail_outside_pipeline(in, "AUTO CDC");
    if (in.at("BEGIN") || in.at(": BEGIN", 1)) refuse("SQL scripting (BEGIN ... END)", first.span);
    if (in.at_any({"START TRANSACTION", "COMMIT", "ROLLBACK"}))
        refuse("a transaction of several statements", first.span);
    if (in.at_any({"GRANT", "REVOKE", "DENY", "FSCK", "DFS"})) refuse(first.key, first.span);
    if (in.at_name(1) && in.at_any({"ADD", "LIST", "LOAD", "LOCK", "UNLOCK", "EXPORT", "IMPORT"})) {
        refuse(fmt("{} {}", first.key, in.peek(1).key), first.span);
    }
    in.expected("a statement such as SELECT, CREATE, INSERT, MERGE or SHOW");
}

plan::StatementPtr parse_statement(std::string_view text, const ParseOptions& options) {
    return parse_whole(text, options, statement);
}
plan::RelationPtr parse_query(std::string_view text, const ParseOptions& options) {
    return parse_whole(text, options, query);
}
plan::ExprPtr parse_expression(std::string_view text, const ParseOptions& options) {
    return parse_whole(text, options, named_expression);
}

Type parse_type(std::string_view text) { return parse_whole(text, {}, data_type); }
Type parse_type_or_schema(std::string_view text) { return parse_whole(text, {}, type_or_fields); }
Name parse_name(std::string_view text) { return parse_whole(text, {}, &Cursor::name); }

Schema parse_schema(std::string_view text) {
    const Type type = parse_type_or_schema(text);
    if (!type.is(TypeKind::Struct)) {
        fail("PARSE_SYNTAX_ERROR", "Expected columns with their types, such as 'a INT, b STRING', but got the type {}.",
             type.to_sql());
    }
    return type.children();
}

Name parse_column_name(std::string_view text) {
    const auto invalid = [&] {
        fail("INVALID_ATTRIBUTE_NAME_SYNTAX",
             "The column name {} has a misplaced dot or backtick. Put a name with dots in backticks.", text);
    };
    Name parts(1);
    bool quoted = false;
    for (size_t i = 0; i < text.size(); ++i) {
        const bool is_last = i + 1 == text.size();
        if (text[i] == '`' && quoted && !is_last && text[i + 1] == '`') {
            parts.back() += text[i++];
        } else if (text[i] == '`') {
            if (quoted ? !is_last && text[i + 1] != '.' : !parts.back().empty()) invalid();
            quoted = !quoted;
        } else if (text[i] == '.' && !quoted) {
            if (i == 0 || is_last || text[i - 1] == '.') invalid();
            parts.emplace_back();
        } else {
            parts.back() += text[i];
        }
    }
    if (quoted) invalid();
    return parts;
}

}  // namespace lochan::sql
