#include <algorithm>

#include "sql/lexer.h"
#include "sql/parser.h"

namespace lochan::sql {

std::vector<ScriptStatement> split_statements(std::string_view script) {
    std::vector<ScriptStatement> statements;
    Lexer lexer(script);
    uint32_t line = 1;
    uint32_t counted = 0;
    Span current;
    while (true) {
        const Token token = lexer.next();
        if (token.kind != TokenKind::End && token.key != ";") {
            current = {current.empty() ? token.span.begin : current.begin, token.span.end};
            continue;
        }
        if (!current.empty()) {
            line += std::count(script.begin() + counted, script.begin() + current.begin, '\n');
            counted = current.begin;
            statements.push_back({script.substr(current.begin, current.end - current.begin), line});
            current = {};
        }
        if (token.kind == TokenKind::End) return statements;
    }
}

bool is_complete(std::string_view script) {
    Lexer lexer(script);
    bool complete = true;
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) complete = token.key == ";";
    return complete;
}

}  // namespace lochan::sql
