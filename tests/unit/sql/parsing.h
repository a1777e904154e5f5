#pragma once

#include <string>
#include <string_view>

#include "sql/parser.h"
#include "sql/print.h"

namespace lochan::sql {

/// An expression with every bracket written out.
inline std::string reprint(std::string_view text, const ParseOptions& options = {}) {
    return to_sql(parse_expression(text, options));
}

/// Throws if the statement is of another kind.
template <class Node>
Node parse_as(std::string_view text, const ParseOptions& options = {}) {
    return std::get<Node>(parse_statement(text, options)->node);
}

/// The class of the error that a statement gives; empty if it parses.
inline std::string error_class(std::string_view text, const ParseOptions& options = {}) {
    try {
        parse_statement(text, options);
        return "";
    } catch (const Error& error) {
        return error.error_class();
    }
}

}  // namespace lochan::sql
