#include "session/define/functions.h"

#include "session/state.h"
#include "session/statements.h"

namespace lochan::session {
namespace {

using plan::CreateMode;

analyzer::SqlFunction to_function(const plan::CreateFunction& create, Name name) {
    analyzer::SqlFunction function{.name = std::move(name),
                                   .expression = create.expression,
                                   .query = create.query,
                                   .returns_table = create.returns_table.has_value(),
                                   .result_type = create.returns};
    for (const plan::ColumnDefinition& parameter : create.parameters) {
        function.parameters.push_back({parameter.field.name, parameter.field.type, parameter.default_value.expr});
    }
    if (create.returns_table && !create.returns_table->empty()) function.result_columns = create.returns_table;
    return function;
}

/// The statement that makes the function again, with its result's type written out.
std::string function_text(const plan::CreateFunction& create, const analyzer::SqlFunction& checked) {
    const auto column = [](const Field& field) { return quote_name(field.name) + " " + field.type.to_sql(); };
    const auto parameter = [&](const plan::ColumnDefinition& each) {
        return column(each.field) + (each.default_value ? " DEFAULT " + each.default_value.text : "");
    };
    const std::string result = checked.returns_table ? "TABLE (" + join(*checked.result_columns, ", ", column) + ")"
                                                     : checked.result_type->to_sql();
    return fmt("CREATE FUNCTION {}({}) RETURNS {} RETURN {}", quote_name(checked.name.back()),
               join(create.parameters, ", ", parameter), result, create.text);
}

[[noreturn]] void fail_function_exists(const Name& name) {
    fail("ROUTINE_ALREADY_EXISTS", "The function {} exists. Use CREATE OR REPLACE FUNCTION, or another name.",
         quote_name(name));
}

void create_temporary_function(Execution& execution, const plan::CreateFunction& create) {
    if (create.name.size() != 1) {
        fail("INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_DATABASE",
             "A temporary function has no schema, but {} names one.", quote_name(create.name));
    }
    const std::string& name = create.name.front();
    const auto function =
        std::make_shared<analyzer::SqlFunction>(analyzer::check_function(to_function(create, create.name), execution));
    if (functions::find_function(name) != nullptr) refuse("a function with the name of the built-in one " + name);
    if (!execution.state().sql_functions.put(name, function, create.mode == CreateMode::OrReplace)) {
        fail_function_exists(create.name);
    }
}

void create_permanent_function(Execution& execution, const plan::CreateFunction& create) {
    const Place place = execution.locate(create.name);
    place.require_schema();
    const analyzer::SqlFunction checked = analyzer::check_function(to_function(create, place.full_name()), execution);
    if (execution.used_temporary_function() || execution.used_variable()) {
        fail("INVALID_TEMP_OBJ_REFERENCE",
             "The permanent function {} cannot use a temporary function or a variable. Make it temporary too.",
             quote_name(checked.name));
    }
    const catalog::Entry entry{.kind = catalog::Kind::Function,
                               .comment = create.comment,
                               .text = function_text(create, checked),
                               .scope = execution.scope()};
    if (create.mode == CreateMode::OrReplace) {
        place.catalog->replace(place.schema, place.name, entry);
    } else if (!place.catalog->add(place.schema, place.name, entry) && create.mode != CreateMode::IfNotExists) {
        fail_function_exists(checked.name);
    }
}

/// Writes out the names of tables and functions in a body, so that they mean what they did where it was defined.
class Qualifier {
public:
    Qualifier(Execution& execution, const catalog::Entry& function) : own_(execution, Object{.entry = function}) {}

    plan::RelationPtr apply(const plan::RelationPtr& query) {
        plan::any_of(query, [this](const plan::Relation& relation) {
            if (const auto* with = relation.as<plan::With>()) {
                for (const plan::CommonTable& table : with->tables) common_tables_.insert(table.name);
            }
            return false;
        });
        const auto tables = plan::rewrite(query, [this](const plan::RelationPtr& each) { return qualify(*each); });
        return plan::rewrite_expressions(tables, [this](const plan::ExprPtr& each) { return qualify(*each); });
    }

    plan::ExprPtr apply(const plan::ExprPtr& expr) {
        const auto calls = plan::rewrite(expr, [this](const plan::ExprPtr& each) { return qualify(*each); });
        return plan::rewrite_subqueries(calls, [this](const plan::RelationPtr& query) { return apply(query); });
    }

private:
    plan::RelationPtr qualify(const plan::Relation& relation) {
        const auto* table = relation.as<plan::TableName>();
        if (table == nullptr || table->name.size() != 1 || common_tables_.contains(table->name.front())) return nullptr;
        plan::TableName qualified = *table;
        qualified.name = own_.locate(table->name).full_name();
        return plan::make_relation(std::move(qualified), relation.span);
    }

    plan::ExprPtr qualify(const plan::Expr& expr) {
        const auto* call = expr.as<plan::Call>();
        if (call == nullptr || call->name.size() != 1 || functions::find_function(call->name[0]) != nullptr)
            return nullptr;
        const Place place = own_.locate(call->name);
        if (!place.catalog->find(place.schema, place.name, catalog::Shelf::Functions)) return nullptr;
        plan::Call qualified = *call;
        qualified.name = place.full_name();
        for (plan::ExprPtr& argument : qualified.arguments) argument = apply(argument);
        return plan::make_expr(std::move(qualified), expr.span);
    }

    Execution own_;
    std::set<std::string, LessIgnoreCase> common_tables_;
};

}  // namespace

std::shared_ptr<const analyzer::SqlFunction> load_function(Execution& execution, const Place& place) {
    const auto entry = place.catalog->find(place.schema, place.name, catalog::Shelf::Functions);
    if (!entry) return nullptr;
    const plan::StatementPtr statement = execution.parse(entry->text);
    const auto* create = statement->as<plan::CreateFunction>();
    if (create == nullptr) {
        fail("CORRUPT_CATALOG_FILE",
             "What is stored for the function {} defines no function. Drop it, and make it anew.",
             quote_name(place.full_name()));
    }
    auto function = std::make_shared<analyzer::SqlFunction>(to_function(*create, place.full_name()));
    Qualifier qualifier(execution, *entry);
    if (function->expression) function->expression = qualifier.apply(function->expression);
    if (function->query) function->query = qualifier.apply(function->query);
    return function;
}

Result run(Execution& execution, const plan::CreateFunction& create) {
    if (create.temporary) {
        create_temporary_function(execution, create);
    } else {
        create_permanent_function(execution, create);
    }
    return no_result();
}

}  // namespace lochan::session
