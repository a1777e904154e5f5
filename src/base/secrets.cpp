#include "base/secrets.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace lochan {
namespace {

constexpr std::string_view kQuotes = "'\"`";
constexpr std::string_view kKeyCharacters = "abcdefghijklmnopqrstuvwxyz0123456789._-";

void star(std::string& text, size_t begin, size_t end) {
    for (size_t at = begin; at < std::min(end, text.size()); ++at) {
        if (text[at] != '\n') text[at] = '*';
    }
}

/// A column may be named `password` too, so only the names of settings count.
bool names_secret(std::string_view word) {
    constexpr std::array<std::string_view, 5> kStarts = {"spark.", "fs.", "s3.", "aws", "cloudfiles."};
    return std::ranges::any_of(kStarts, [&](auto start) { return word.starts_with(start); }) && is_secret_setting(word);
}

/// After `key = value`, `'key' 'value'` and the like. Gives where the value ends.
size_t star_value(std::string& text, size_t key_end) {
    const bool is_quoted = key_end < text.size() && kQuotes.find(text[key_end]) != std::string_view::npos;
    const size_t begin = text.find_first_not_of(" \t\r\n=>:", key_end + (is_quoted ? 1 : 0));
    if (begin == std::string::npos) return text.size();
    const bool has_quotes = kQuotes.find(text[begin]) != std::string_view::npos;
    const size_t end = has_quotes ? text.find(text[begin], begin + 1) : text.find_first_of(";\n", begin);
    star(text, begin + (has_quotes ? 1 : 0), end);
    return std::min(end, text.size());
}

/// `://user:password@`, where S3's passwords may hold slashes.
void star_logins(std::string& text) {
    for (size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
        const size_t begin = at + 3;
        const size_t colon = text.find_first_of(":/@ \n'\"`", begin);
        const size_t end = text.find_first_of("@ \n'\"`", begin);
        if (end != std::string::npos && text[colon] == ':' && text[end] == '@') star(text, begin, end);
    }
}

}  // namespace

bool is_secret_setting(std::string_view key) {
    constexpr std::array<std::string_view, 9> kWords = {"secret",     "password",   "token",
                                                        "credential", "access.key", "access-key",
                                                        "access_key", "accesskey",  "encryption.key"};
    const std::string lower = ascii_lower(key);
    return std::ranges::any_of(kWords, [&](auto word) { return lower.find(word) != std::string::npos; });
}

std::string hide_secrets(std::string_view text) {
    std::string hidden(text);
    const std::string lower = ascii_lower(text);
    for (size_t at = lower.find_first_of(kKeyCharacters); at != std::string::npos;) {
        size_t end = std::min(lower.find_first_not_of(kKeyCharacters, at), lower.size());
        if (names_secret(std::string_view(lower).substr(at, end - at))) end = star_value(hidden, end);
        at = lower.find_first_of(kKeyCharacters, end);
    }
    star_logins(hidden);
    return hidden;
}

}  // namespace lochan
