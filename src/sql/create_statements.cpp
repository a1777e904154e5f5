#include <set>

#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

/// The words between CREATE and the kind of object.
struct Opening {
    uint32_t begin;
    CreateMode mode = CreateMode::Create;
    bool global = false;
    bool temporary = false;
    bool external = false;
};

/// Reads IF NOT EXISTS, if there. `conflict_class` is the error for having OR REPLACE too.
CreateMode creation_mode(Cursor& in, const Opening& opening, std::string_view conflict_class = "PARSE_SYNTAX_ERROR") {
    if (!if_not_exists(in)) return opening.mode;
    if (opening.mode != CreateMode::Create) {
        fail_at(in.span_from(opening.begin), conflict_class,
                "REPLACE and IF NOT EXISTS contradict each other. Keep one.");
    }
    return CreateMode::IfNotExists;
}

StatementPtr clone_table(Cursor& in, CloneTable clone, uint32_t begin) {
    clone.shallow = in.expect_any({"SHALLOW CLONE", "DEEP CLONE", "CLONE"}) == "SHALLOW CLONE";
    clone.source = in.name();
    clone.as_of = time_travel(in);
    while (in.at_any({"TBLPROPERTIES", "LOCATION"})) {
        if (in.advance().key == "LOCATION") {
            once(in, clone.location.has_value(), "LOCATION");
            clone.location = in.string();
        } else {
            once(in, !clone.properties.empty(), "TBLPROPERTIES");
            clone.properties = properties(in);
        }
    }
    return finish(in, std::move(clone), begin);
}

RelationPtr file_source(const TableDefinition& table, Span span) {
    Read read{.format = table.format, .options = {table.options.begin(), table.options.end()}};
    if (const auto path = read.options.extract("path")) read.paths = {path.mapped()};
    if (table.location) read.paths = {*table.location};
    if (!table.columns.empty()) read.schema.emplace();
    for (const ColumnDefinition& column : table.columns) read.schema->push_back(column.field);
    return make_relation(std::move(read), span);
}

CreateView view_opening(Cursor& in, const Opening& opening) {
    CreateView view;
    view.mode = creation_mode(in, opening, "CREATE_VIEW_WITH_IF_NOT_EXISTS_AND_REPLACE");
    view.name = in.name();
    if (!opening.temporary) return view;
    view.scope = opening.global ? CreateView::Scope::GlobalTemporary : CreateView::Scope::Temporary;
    const Span span = in.span_from(opening.begin);
    if (view.mode == CreateMode::IfNotExists) {
        fail_at(span, "PARSE_SYNTAX_ERROR", "A temporary view cannot have IF NOT EXISTS. Use OR REPLACE.");
    }
    if (view.name.size() > 1 && equals_ignore_case(view.name[view.name.size() - 2], "session") && !opening.global) {
        view.name = {view.name.back()};
    }
    if (view.name.size() > 1) {
        fail_at(span, "INVALID_TEMP_OBJ_QUALIFIER", "A temporary view belongs to no schema. Name it {} alone.",
                quote_name(view.name.back()));
    }
    return view;
}

/// `CREATE TEMPORARY VIEW name [(columns)] USING format OPTIONS (...)`, from after the name.
StatementPtr file_view(Cursor& in, CreateView view, uint32_t begin) {
    const TableDefinition source = table_definition(in);
    if (source.format.empty() || !in.at_end()) {
        refuse("a temporary table (CREATE TEMPORARY VIEW serves instead)", in.span_from(begin));
    }
    view.query = file_source(source, in.span_from(begin));
    return finish(in, std::move(view), begin);
}

StatementPtr create_table(Cursor& in, const Opening& opening) {
    if (opening.temporary) return file_view(in, view_opening(in, opening), opening.begin);
    CreateTable table{.mode = creation_mode(in, opening), .external = opening.external};
    table.name = in.name();
    if (in.at_any({"SHALLOW CLONE", "DEEP CLONE", "CLONE"}))
        return clone_table(in, {table.name, table.mode}, opening.begin);
    if (in.accept("LIKE")) table.like = in.name();
    table.definition = table_definition(in);
    if (table.like.empty() && (in.accept("AS") || at_query(in))) {
        if (!table.definition.columns.empty()) {
            fail_at(in.span_from(opening.begin), "PARSE_SYNTAX_ERROR",
                    "A table made from a query takes its columns from it. Drop the column list and cast in the query, "
                    "or create the table first and then INSERT.");
        }
        table.query = query(in);
    }
    return finish(in, std::move(table), opening.begin);
}

ViewColumn view_column(Cursor& in) {
    ViewColumn column{in.declared_name()};
    if (in.accept("COMMENT")) column.comment = in.string();
    return column;
}

StatementPtr create_view(Cursor& in, const Opening& opening) {
    CreateView view = view_opening(in, opening);
    if (opening.temporary && in.at("USING", in.at("(") ? in.after_brackets() : 0))
        return file_view(in, std::move(view), opening.begin);
    if (in.at("(")) view.columns = in.bracketed_list(view_column);
    while (!in.accept("AS")) {
        if (in.at("WITH METRICS")) refuse("a metric view", in.peek().span);
        if (in.accept("COMMENT")) {
            once(in, view.comment.has_value(), "COMMENT");
            view.comment = in.string();
        } else if (in.accept("TBLPROPERTIES")) {
            once(in, !view.properties.empty(), "TBLPROPERTIES");
            view.properties = properties(in);
        } else if (in.accept("WITH SCHEMA")) {
            view.schema_mode = in.expect_any({"BINDING", "COMPENSATION", "TYPE EVOLUTION", "EVOLUTION"});
        } else if (in.accept("DEFAULT COLLATION")) {
            default_collation(in);
        } else {
            in.expected("AS");
        }
    }
    const uint32_t query_begin = in.offset();
    view.query = query(in);
    view.text = in.text_from(query_begin);
    return finish(in, std::move(view), opening.begin);
}

ColumnDefinition function_parameter(Cursor& in) {
    std::vector<Constraint> constraints;
    ColumnDefinition parameter = column_definition(in, in.declared_name(), constraints);
    if (parameter.generated || parameter.identity || !constraints.empty()) {
        fail_at(parameter.span, "INVALID_SQL_SYNTAX.CREATE_FUNC_WITH_COLUMN_CONSTRAINTS",
                "A function's parameter can have only DEFAULT and COMMENT.");
    }
    return parameter;
}

void function_traits(Cursor& in, CreateFunction& function) {
    while (!in.accept("RETURN")) {
        if (in.accept("COMMENT")) {
            function.comment = in.string();
        } else if (in.at_any({"DETERMINISTIC", "NOT DETERMINISTIC"})) {
            function.deterministic = in.expect_any({"DETERMINISTIC", "NOT DETERMINISTIC"}) == "DETERMINISTIC";
        } else if (in.accept("LANGUAGE")) {
            if (!in.accept("SQL")) refuse(fmt("a function in the language {}", in.peek().key), in.peek().span);
        } else if (in.accept("DEFAULT COLLATION")) {
            default_collation(in);
        } else if (in.accept_any({"CONTAINS SQL", "READS SQL DATA", "CALLED ON NULL INPUT", "SQL SECURITY DEFINER"})
                       .empty()) {
            in.expected("RETURN");
        }
    }
}

void check_parameters(const std::vector<ColumnDefinition>& parameters) {
    std::set<std::string, LessIgnoreCase> names;
    for (const ColumnDefinition& parameter : parameters) {
        if (!names.insert(parameter.field.name).second) {
            fail_at(parameter.span, "DUPLICATE_ROUTINE_PARAMETER_NAMES", "Two parameters are named {}. Rename one.",
                    quote_name(parameter.field.name));
        }
        if (!parameter.field.nullable) {
            fail_at(parameter.span, "USER_DEFINED_FUNCTIONS.NOT_NULL_ON_FUNCTION_PARAMETERS",
                    "A function's parameter cannot be NOT NULL.");
        }
    }
}

StatementPtr create_function(Cursor& in, const Opening& opening) {
    CreateFunction function{.temporary = opening.temporary};
    function.mode = creation_mode(in, opening, "INVALID_SQL_SYNTAX.CREATE_ROUTINE_WITH_IF_NOT_EXISTS_AND_REPLACE");
    function.name = in.name();
    if (in.at("AS")) refuse("a function from a Java class", in.peek().span);
    if (!in.accept("( )")) function.parameters = in.bracketed_list(function_parameter);
    check_parameters(function.parameters);
    if (in.accept("RETURNS TABLE")) {
        function.returns_table = in.at("(") ? in.bracketed_list(field) : Schema();
    } else if (in.accept("RETURNS")) {
        function.returns = data_type(in);
    }
    function_traits(in, function);
    const uint32_t body_begin = in.offset();
    if (function.returns_table) {
        function.query = query(in);
    } else if (at_query(in)) {
        RelationPtr rows = query(in);
        function.expression = make_expr(Subquery{Subquery::Kind::Scalar, std::move(rows)}, in.span_from(body_begin));
    } else {
        function.expression = expression(in);
    }
    function.text = in.text_from(body_begin);
    return finish(in, std::move(function), opening.begin);
}

CreateNamespace create_namespace(Cursor& in) {
    CreateNamespace schema{.if_not_exists = if_not_exists(in)};
    schema.name = in.name();
    while (!in.at_end()) {
        const auto clause = in.expect_any(
            {"COMMENT", "LOCATION", "MANAGED LOCATION", "WITH DBPROPERTIES", "WITH PROPERTIES", "DEFAULT COLLATION"});
        if (clause == "DEFAULT COLLATION") {
            default_collation(in);
        } else if (clause.starts_with("WITH")) {
            once(in, !schema.properties.empty(), clause);
            schema.properties = properties(in);
        } else {
            auto& text = clause == "COMMENT" ? schema.comment : schema.location;
            once(in, text.has_value(), clause);
            text = in.string();
        }
    }
    return schema;
}

CreateVolume create_volume(Cursor& in, bool external) {
    CreateVolume volume{.if_not_exists = if_not_exists(in)};
    volume.name = in.name();
    if (external) {
        in.expect("LOCATION");
        volume.location = in.string();
    }
    if (in.accept("COMMENT")) volume.comment = in.string();
    return volume;
}

CreateCatalog create_catalog(Cursor& in) {
    CreateCatalog catalog{.if_not_exists = if_not_exists(in)};
    catalog.name = in.declared_name();
    return catalog;
}

}  // namespace

StatementPtr try_create_statement(Cursor& in) {
    Opening opening{in.offset()};
    if (in.accept("REPLACE TABLE")) {
        opening.mode = CreateMode::Replace;
        return create_table(in, opening);
    }
    if (!in.accept("CREATE")) return nullptr;
    if (in.accept("OR REPLACE")) opening.mode = CreateMode::OrReplace;
    if (in.at_any(
            {"OR REFRESH", "MATERIALIZED VIEW", "STREAMING", "INCREMENTAL", "LIVE", "FLOW", "CHECK", "PRIVATE"}) ||
        (in.at_any({"TEMPORARY", "TEMP"}) && in.at_any({"MATERIALIZED", "STREAMING", "LIVE"}, 1))) {
        fail_outside_pipeline(in, "This statement");
    }
    if (in.at_any({"INDEX", "ROLE", "PROCEDURE", "MACRO"})) refuse("CREATE " + in.peek().key, in.peek().span);
    opening.global = in.at_any({"TEMPORARY VIEW", "TEMP VIEW"}, 1) && in.accept("GLOBAL");
    opening.temporary = !in.accept_any({"TEMPORARY", "TEMP"}).empty();
    opening.external = in.accept("EXTERNAL");

    if (in.accept("TABLE")) return create_table(in, opening);
    if (!opening.external && in.accept("VIEW")) return create_view(in, opening);
    if (!opening.external && in.accept("FUNCTION")) return create_function(in, opening);
    if (opening.temporary || opening.mode != CreateMode::Create) in.expected("TABLE, VIEW or FUNCTION");
    if (in.accept("VOLUME")) return finish(in, create_volume(in, opening.external), opening.begin);
    if (opening.external) in.expected("TABLE or VOLUME");
    if (in.accept("CATALOG")) return finish(in, create_catalog(in), opening.begin);
    if (in.accept_any({"SCHEMA", "DATABASE", "NAMESPACE"}).empty())
        in.expected("TABLE, VIEW, SCHEMA, FUNCTION or VOLUME");
    return finish(in, create_namespace(in), opening.begin);
}

}  // namespace lochan::sql
