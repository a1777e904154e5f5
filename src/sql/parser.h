#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plan/statement.h"

/// Spark SQL text to unresolved plans. Spans count bytes of the text given; errors carry one, and the caller shows it
/// with `Error::show_in`. Syntax that Spark has and Lochan lacks is refused by name.
namespace lochan::sql {

/// How deep brackets, calls and types may nest; a subquery counts twice. Past either limit a statement fails with
/// FAILED_TO_PARSE_TOO_COMPLEX, so that nothing that walks a plan can overflow its stack.
inline constexpr int kMaxNesting = 256;
/// The tallest tree that is built, counting chains such as `a + b + c ...` and `... UNION ALL ...`.
inline constexpr int kMaxTreeHeight = 1000;

/// What the parser needs from the session. Parameters and IDENTIFIER(...) are replaced while parsing, so no plan
/// holds them.
struct ParseOptions {
    /// For `:name` and `?`. A marker without a value is UNBOUND_SQL_PARAMETER.
    std::map<std::string, plan::ExprPtr, std::less<>> named_parameters;
    plan::Exprs positional_parameters;
    /// The value of a constant expression that is not a plain literal, such as a variable in IDENTIFIER(v), as a
    /// Literal. If absent, only literals and their concatenations will do.
    std::function<plan::Literal(const plan::ExprPtr&)> evaluate;
    /// Any setting by Spark's key, such as spark.sql.timestampType or spark.sql.parser.escapedStringLiterals.
    std::function<std::optional<std::string>(std::string_view key)> setting;
};

/// One statement, with or without semicolons after it.
plan::StatementPtr parse_statement(std::string_view text, const ParseOptions& options = {});
/// A statement that must be a query, such as a view's text.
plan::RelationPtr parse_query(std::string_view text, const ParseOptions& options = {});
/// An expression, perhaps with an alias, as `expr` and `selectExpr` take it.
plan::ExprPtr parse_expression(std::string_view text, const ParseOptions& options = {});

Type parse_type(std::string_view text);
/// `a INT, b STRING NOT NULL`, or `STRUCT<a: INT>`.
Schema parse_schema(std::string_view text);
/// A type, or else a list of fields as a struct, as `from_json` and `DataType.fromDDL` take it.
Type parse_type_or_schema(std::string_view text);

/// A dotted name in SQL syntax: sales.`order lines`.
Name parse_name(std::string_view text);
/// A DataFrame's column name, in which only dots and backticks are special: `Order Date`, `a.b`.c
Name parse_column_name(std::string_view text);

struct ScriptStatement {
    /// Part of the script, from the statement's first token, without its semicolon.
    std::string_view text;
    /// Counted from 1.
    uint32_t first_line = 1;
};

/// Splits at semicolons outside quotes and comments, and leaves out empty statements. Never fails.
std::vector<ScriptStatement> split_statements(std::string_view script);
/// For a shell: false while a quote or comment is open, or a statement still lacks its semicolon.
bool is_complete(std::string_view script);

}  // namespace lochan::sql
