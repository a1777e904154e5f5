#include "sql/parser.h"
#include "sql/print.h"
#include "target.h"

void lochan::fuzz::parse(std::string_view input) {
    sql::is_complete(input);
    for (const sql::ScriptStatement& statement : sql::split_statements(input)) {
        try {
            sql::parse_statement(statement.text);
        } catch (Error& error) {
            error.show_in(statement.text);
            may_refuse([&] { throw Error(error); });
        }
    }
    may_refuse([&] { sql::describe(sql::parse_expression(input)); });
    may_refuse([&] { sql::parse_type_or_schema(input); });
    may_refuse([&] { sql::parse_column_name(input); });
}
