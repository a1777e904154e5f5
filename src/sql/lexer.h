#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace lochan::sql {

enum class TokenKind : uint8_t {
    /// A keyword or a bare name; Spark reserves no word.
    Word,
    QuotedName,
    String,
    Number,
    /// An operator or any other character. `>>` is two tokens, since it may close two types.
    Symbol,
    /// A quote or comment that is never closed, up to the end of the text.
    Unclosed,
    End,
};

struct Token {
    TokenKind kind = TokenKind::End;
    std::string_view text;
    Span span;
    /// What the grammar compares: a word in upper case, or a symbol. Empty for other kinds.
    std::string key;
    /// For `(`: how many tokens later its `)` comes, or else the end.
    uint32_t to_closing = 0;
};

/// Gives tokens one by one, without white space and comments. Never fails.
class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    Token next();

private:
    char peek(size_t ahead = 0) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; }
    bool at(std::string_view prefix) const { return text_.substr(position_).starts_with(prefix); }
    size_t blank_length() const;
    /// Stops before a comment that is not closed, and gives false.
    bool skip_blanks();
    void skip_line_comment();
    bool skip_block_comment();
    TokenKind scan();
    TokenKind scan_quoted(TokenKind kind, bool backslash_escapes);
    bool scan_number();
    bool at_word_character() const;
    void scan_symbol();

    std::string_view text_;
    size_t position_ = 0;
    bool in_hint_ = false;
};

/// All tokens, the last of kind End, with brackets paired.
std::vector<Token> tokenize(std::string_view text);

/// The value of a String token. With `keep_backslashes` it is read as a raw string.
std::string string_value(std::string_view token, bool keep_backslashes = false);
/// A name without its quotes.
std::string unquote_name(std::string_view token);

}  // namespace lochan::sql
