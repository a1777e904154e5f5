#pragma once

#include <string>

#include "plan/expr.h"

namespace lochan::sql {

/// Spark SQL text that parses back to the same expression. What has no such text (a subquery, an inline function) is
/// refused.
std::string to_sql(const plan::ExprPtr& expr);

/// The same for people to read, as in a table's history: what has no text is shown by a placeholder.
std::string describe(const plan::ExprPtr& expr);

/// A call of a built-in function or operator, given the text of its arguments.
std::string call_sql(const std::string& name, std::span<const std::string> operands);
std::string lambda_sql(std::span<const std::string> parameters, std::string_view body);

/// A Spark SQL string literal: in single quotes, with escapes.
std::string quote_string(std::string_view text);

}  // namespace lochan::sql
