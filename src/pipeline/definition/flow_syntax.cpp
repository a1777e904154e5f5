// CREATE FLOW, AUTO CDC, COPY INTO and CREATE CHECK.

#include <set>

#include "files/listing.h"
#include "pipeline/definition/references.h"
#include "pipeline/definition/syntax.h"
#include "sql/grammar.h"

namespace lochan::pipeline {
namespace {

using sql::Cursor;

std::string constant_argument(const Cursor& in, const plan::ExprPtr& argument) {
    const plan::Literal constant = in.evaluate(argument, "An argument of cloud_files");
    if (constant.value.is_null() || !constant.type.is(TypeKind::String))
        fail_at(argument->span, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "cloud_files takes only strings.");
    return constant.value.as_string();
}

/// `cloud_files(path, format[, map(key, value, ...)])`, which came before `STREAM read_files`.
plan::RelationPtr cloud_files(const Cursor& in, const plan::Exprs& arguments, Span span) {
    const auto* map = arguments.size() == 3 ? arguments[2]->as<plan::Call>() : nullptr;
    if (arguments.size() != 2 && (map == nullptr || map->arguments.size() % 2 != 0)) {
        fail_at(span, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                "cloud_files takes a path, a format, and perhaps options as map('key', 'value', ...).");
    }
    plan::Read read{.format = "cloudFiles", .paths = {constant_argument(in, arguments[0])}, .streaming = true};
    for (size_t i = 0; map != nullptr && i < map->arguments.size(); i += 2)
        read.options[constant_argument(in, map->arguments[i])] = constant_argument(in, map->arguments[i + 1]);
    read.options["cloudFiles.format"] = constant_argument(in, arguments[1]);
    if (const auto schema = read.options.extract("schema")) read.schema = sql::parse_schema(schema.mapped());
    return plan::make_relation(without_auto_loader(std::move(read)), span);
}

plan::RelationPtr with_cloud_files(const Cursor& in, const plan::RelationPtr& query) {
    return rewrite_sources(query, [&](const plan::RelationPtr& source) -> plan::RelationPtr {
        const auto* function = source->as<plan::TableFunction>();
        if (function == nullptr || !equals_ignore_case(function->name.back(), "cloud_files")) return nullptr;
        return cloud_files(in, function->arguments, source->span);
    });
}

/// `a, b`, `(a, b)`, `*` or `* EXCEPT (a, b)`.
AutoCdc::Columns cdc_columns(Cursor& in) {
    if (in.accept("*")) return {in.accept("EXCEPT") ? sql::name_list(in) : std::vector<std::string>()};
    return {in.at("(") ? sql::name_list(in) : in.list(&Cursor::declared_name), false};
}

/// What stands between FROM and KEYS. It is read from a text that ends there, or KEYS would pass for its alias.
plan::RelationPtr cdc_source(const StatementInput& statement) {
    Cursor& in = statement.in;
    size_t length = 1;
    while (!in.at("KEYS (", length) && !in.at_end(length))
        length = in.at("(", length) ? in.after_brackets(length) : length + 1;
    Cursor source(in.raw_text({0, in.peek(length - 1).span.end}), statement.options);
    while (source.offset() < in.offset()) source.advance();
    const plan::RelationPtr relation = sql::from_clause(source);
    if (!source.at_end()) source.expected("KEYS (...)");
    while (length-- > 0) in.advance();
    return with_cloud_files(in, relation);
}

void auto_cdc(const StatementInput& statement, Flow& flow) {
    Cursor& in = statement.in;
    const uint32_t begin = in.offset();
    if (!in.at("FROM")) in.expected("FROM");
    plan::RelationPtr source = cdc_source(statement);
    if (!flow.once && source->as<plan::TableName>() != nullptr)
        source = altered<plan::TableName>(*source, [](plan::TableName& table) { table.streaming = true; });
    in.expect("KEYS");
    AutoCdc& cdc = flow.cdc.emplace(AutoCdc{.keys = sql::name_list(in)});
    std::set<std::string_view> seen;
    while (!in.at_end()) {
        const auto clause =
            in.expect_any({"WHERE", "IGNORE NULL UPDATES", "APPLY AS DELETE WHEN", "APPLY AS TRUNCATE WHEN",
                           "SEQUENCE BY", "COLUMNS", "STORED AS SCD TYPE", "TRACK HISTORY ON"});
        sql::once(in, !seen.insert(clause).second, clause);
        if (clause == "WHERE") source = plan::filter(source, sql::expression(in));
        if (clause == "IGNORE NULL UPDATES") cdc.ignored_nulls = in.accept("ON") ? cdc_columns(in) : AutoCdc::Columns();
        if (clause == "APPLY AS DELETE WHEN") cdc.delete_when = sql::expression(in);
        if (clause == "APPLY AS TRUNCATE WHEN") cdc.truncate_when = sql::expression(in);
        if (clause == "SEQUENCE BY") cdc.sequence_by = sql::expression(in);
        if (clause == "COLUMNS") cdc.columns = cdc_columns(in);
        if (clause == "TRACK HISTORY ON") cdc.tracked = cdc_columns(in);
        if (clause != "STORED AS SCD TYPE") continue;
        if (in.peek().text != "1" && in.peek().text != "2") in.expected("1 or 2");
        cdc.keeps_history = in.advance().text == "2";
    }
    if (!cdc.sequence_by) in.expected("SEQUENCE BY, with what orders the changes");
    if (seen.contains("TRACK HISTORY ON") && !cdc.keeps_history)
        fail_at(in.span_from(begin), "PARSE_SYNTAX_ERROR", "TRACK HISTORY needs STORED AS SCD TYPE 2.");
    flow.query = {.relation = source, .text = in.text_from(begin), .origin = statement.origin};
}

Declaration copy_into_flow(const StatementInput& statement) {
    const plan::StatementPtr parsed = sql::statement(statement.in);
    const auto& copy = *parsed->as<plan::CopyInto>();
    if (copy.validate_rows) refuse("COPY INTO ... VALIDATE in a pipeline (`lochan run --dry-run` checks one)");
    if (lookup_bool(copy.copy_options, "force", false))
        refuse("COPY INTO with force in a pipeline (`lochan run --full-refresh` loads files again)");
    if (lookup_bool(copy.format_options, "ignoreCorruptFiles", false)) refuse("COPY INTO with ignoreCorruptFiles");

    plan::Read read{.format = copy.format, .options = copy.format_options, .streaming = true};
    for (const std::string& file : copy.files) read.paths.push_back(copy.source + "/" + files::escape_glob(file));
    if (copy.files.empty()) read.paths = {copy.pattern ? copy.source + "/" + *copy.pattern : copy.source};
    plan::RelationPtr rows = plan::make_relation(std::move(read), parsed->span);
    if (!copy.items.empty()) rows = plan::select(rows, copy.items);
    if (!copy.columns.empty()) rows = plan::make_relation(plan::ToDF{rows, copy.columns});
    // Its name keeps track of the files that it has taken, so it must not depend on which of them are chosen.
    Flow flow{.name = fmt("COPY INTO {} FROM {}", ascii_lower(copy.table.back()), copy.source),
              .query = {.relation = rows, .text = *statement.origin.text, .origin = statement.origin}};
    return {.flow = std::move(flow), .target = copy.table, .by_position = copy.by_position};
}

Declaration named_flow(const StatementInput& statement) {
    Cursor& in = statement.in;
    const std::string name = ascii_lower(in.declared_name());
    if (in.accept("COMMENT")) in.string();
    in.expect("AS");
    Declaration result;
    flow_body(statement, result);
    result.flow->name = name;
    return result;
}

}  // namespace

Query query_to_end(const StatementInput& statement) {
    Cursor& in = statement.in;
    const uint32_t begin = in.offset();
    const plan::RelationPtr relation = with_cloud_files(in, sql::query(in));
    return {.relation = relation, .text = std::string(in.raw_text(in.span_from(begin))), .origin = statement.origin};
}

void flow_body(const StatementInput& statement, Declaration& declaration) {
    Cursor& in = statement.in;
    const bool appends = in.expect_any({"INSERT", "AUTO CDC", "APPLY CHANGES"}) == "INSERT";
    Flow& flow = declaration.flow.emplace(Flow{.once = in.accept("ONCE")});
    if (declaration.target.empty()) {
        in.expect("INTO");
        if (in.at_name(1) && !in.at_any({"BY", "FROM", "SELECT", "WITH"}, 1) && in.accept("ONCE")) flow.once = true;
        declaration.target = in.name();
    }
    if (!appends) return auto_cdc(statement, flow);
    declaration.by_position = !in.accept("BY NAME");
    flow.query = query_to_end(statement);
}

std::optional<Declaration> try_declaration(const StatementInput& statement) {
    Cursor& in = statement.in;
    if (in.at("COPY INTO")) return copy_into_flow(statement);
    if (in.at_any({"AUTO CDC", "APPLY CHANGES"})) {
        Declaration result;
        flow_body(statement, result);
        return result;
    }
    if (!in.accept("CREATE")) return std::nullopt;
    if (!in.accept_any({"FLOW", "OR REFRESH FLOW"}).empty()) return named_flow(statement);
    if (!in.accept("CHECK")) return try_dataset(statement);
    Check check{in.declared_name()};
    in.expect("AS");
    check.query = query_to_end(statement);
    return Declaration{.check = std::move(check)};
}

}  // namespace lochan::pipeline
