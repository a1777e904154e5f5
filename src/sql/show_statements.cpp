#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

bool from_or_in(Cursor& in) { return !in.accept_any({"FROM", "IN"}).empty(); }

/// `[FROM schema] [[LIKE] 'pattern']`.
Show listing(Cursor& in, Show::Kind kind) {
    Show show{kind};
    if (from_or_in(in)) show.name = in.name();
    if (in.accept("LIKE") || !in.at_end()) {
        show.pattern = kind == Show::Kind::Functions && in.at_name() ? in.name().back() : in.string();
    }
    return show;
}

Show show_columns(Cursor& in) {
    in.expect_any({"FROM", "IN"});
    Show show{Show::Kind::Columns, in.name()};
    if (!from_or_in(in)) return show;
    const Span span = in.peek().span;
    const Name schema = in.name();
    if (show.name.size() == 1) {
        show.name.insert(show.name.begin(), schema.begin(), schema.end());
    } else if (!equals_ignore_case(schema.back(), show.name[show.name.size() - 2])) {
        fail_at(span, "SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE", "The table {} is not in the schema {}.",
                quote_name(show.name), quote_name(schema));
    }
    return show;
}

Show show_properties(Cursor& in) {
    Show show{Show::Kind::Properties, in.name()};
    if (in.accept("(")) {
        show.pattern = property_key(in);
        in.expect(")");
    }
    return show;
}

Show show(Cursor& in) {
    using Kind = Show::Kind;
    constexpr std::pair<std::string_view, Kind> kListings[] = {
        {"CATALOGS", Kind::Catalogs},  {"SCHEMAS", Kind::Schemas},       {"DATABASES", Kind::Schemas},
        {"NAMESPACES", Kind::Schemas}, {"TABLES", Kind::Tables},         {"VIEWS", Kind::Views},
        {"VOLUMES", Kind::Volumes},    {"PROCEDURES", Kind::Procedures},
    };
    for (const auto& [word, kind] : kListings) {
        if (in.accept(word)) return listing(in, kind);
    }
    if (const auto scope = in.accept_any({"FUNCTIONS", "ALL FUNCTIONS", "USER FUNCTIONS", "SYSTEM FUNCTIONS"});
        !scope.empty()) {
        Show result = listing(in, Kind::Functions);
        result.user_functions = !scope.starts_with("SYSTEM");
        result.system_functions = !scope.starts_with("USER");
        return result;
    }
    if (in.accept("TABLE EXTENDED")) {
        Show result = listing(in, Kind::TableExtended);
        if (!result.pattern) in.expected("LIKE");
        result.partition = partition_spec(in);
        return result;
    }
    if (!in.accept_any({"CURRENT SCHEMA", "CURRENT DATABASE", "CURRENT NAMESPACE"}).empty())
        return {Kind::CurrentSchema};
    if (in.accept("COLUMNS")) return show_columns(in);
    if (in.accept("TBLPROPERTIES")) return show_properties(in);
    if (in.accept("PARTITIONS")) return {.kind = Kind::Partitions, .name = in.name(), .partition = partition_spec(in)};
    if (in.accept("CREATE TABLE")) {
        Show result{Kind::CreateTable, in.name()};
        if (in.at("AS SERDE")) refuse("SHOW CREATE TABLE ... AS SERDE", in.peek().span);
        return result;
    }
    if (in.at_any({"COLLATIONS", "GRANT", "GRANTS", "ROLES", "LOCKS", "INDEXES", "CACHED"}))
        refuse("SHOW " + in.peek().key, in.peek().span);
    in.expected("what to show, such as TABLES, SCHEMAS, VIEWS, COLUMNS, FUNCTIONS or CREATE TABLE");
}

/// Takes `word` if something that it can apply to follows; else it is a table's name.
bool accept_modifier(Cursor& in, std::string_view word) { return !in.at_end(1) && !in.at(".", 1) && in.accept(word); }

Name function_or_operator(Cursor& in) {
    if (in.at_string()) return {in.string()};
    if (in.at_name()) return in.name();
    std::string symbol;
    while (!in.at_end()) symbol += in.advance().text;
    return {std::move(symbol)};
}

Describe describe_table(Cursor& in) {
    Describe result{Describe::Kind::Table};
    accept_modifier(in, "TABLE");
    result.extended = accept_modifier(in, "EXTENDED") || accept_modifier(in, "FORMATTED");
    result.name = in.name();
    result.partition = partition_spec(in);
    if (in.at_name() && !in.at("AS JSON")) result.column = in.name();
    result.as_json = in.accept("AS JSON");
    return result;
}

Describe describe_statement(Cursor& in) {
    using Kind = Describe::Kind;
    constexpr std::pair<std::string_view, Kind> kObjects[] = {
        {"SCHEMA", Kind::Schema},   {"DATABASE", Kind::Schema},   {"NAMESPACE", Kind::Schema},
        {"CATALOG", Kind::Catalog}, {"FUNCTION", Kind::Function}, {"PROCEDURE", Kind::Procedure},
        {"VOLUME", Kind::Volume},
    };
    for (const auto& [word, kind] : kObjects) {
        if (!accept_modifier(in, word)) continue;
        const bool extended = accept_modifier(in, "EXTENDED");
        return {kind, kind == Kind::Function ? function_or_operator(in) : in.name(), extended};
    }
    if (accept_modifier(in, "DETAIL")) return {Kind::Detail, table_or_path(in)};
    if (accept_modifier(in, "HISTORY")) {
        Describe history{Kind::History, table_or_path(in)};
        if (in.accept("LIMIT")) history.limit = in.small_integer();
        return history;
    }
    if (accept_modifier(in, "QUERY") || (!in.at("TABLE") && at_query(in)))
        return {.kind = Kind::Query, .query = query(in)};
    return describe_table(in);
}

Explain explain(Cursor& in) {
    const Cursor::Nested nested(in);
    const std::string mode(in.accept_any({"EXTENDED", "FORMATTED", "CODEGEN", "COST"}));
    return {statement(in), mode};
}

ListFiles list_files(Cursor& in) {
    ListFiles result{in.string()};
    if (in.accept("LIMIT")) result.limit = in.small_integer();
    return result;
}

}  // namespace

StatementPtr try_show_statement(Cursor& in) {
    const uint32_t begin = in.offset();
    if (in.accept("SHOW")) return finish(in, show(in), begin);
    if (in.accept("DESCRIBE") || in.accept("DESC")) return finish(in, describe_statement(in), begin);
    if (in.accept("EXPLAIN")) return finish(in, explain(in), begin);
    if (in.at_string(1) && in.accept("LIST")) return finish(in, list_files(in), begin);
    return nullptr;
}

}  // namespace lochan::sql
