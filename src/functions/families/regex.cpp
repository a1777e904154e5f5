#include "functions/regex.h"

#include "functions/families.h"
#include "functions/families/arguments.h"
#include "functions/letter_case.h"
#include "functions/loops.h"
#include "functions/utf8.h"

namespace lochan::functions {
namespace {

ExprPtr bind_rlike(Call& call) {
    coerce_all(call, TypeKind::String);
    call.display = call_text(ascii_upper(call.name), call.arguments);
    const auto matches = [](Text text, Text pattern) { return Regex::Matcher(Regex::recent(pattern), text).find(); };
    return call.kernel(loop<Text, Text>(matches), TypeKind::Boolean);
}

Text checked_group(const Regex& regex, const Regex::Matcher& matcher, int32_t number) {
    if (number < 0 || static_cast<size_t>(number) > regex.group_count()) {
        fail("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
             "The pattern has {} groups, so it has no group {}. Group 0 is the whole match.", regex.group_count(),
             number);
    }
    return matcher.group(number);
}

Text extract_first(Text text, Text pattern, int32_t group) {
    const Regex& regex = Regex::recent(pattern);
    Regex::Matcher matcher(regex, text);
    return matcher.find() ? checked_group(regex, matcher, group) : Text();
}

Value extract_all(Text text, Text pattern, int32_t group) {
    const Regex& regex = Regex::recent(pattern);
    Value::List found;
    for (Regex::Matcher matcher(regex, text); matcher.find();) found.emplace_back(checked_group(regex, matcher, group));
    return Value::list(std::move(found));
}

ExprPtr bind_regexp_extract(Call& call) {
    default_argument(call, 2, int_literal(1));
    coerce_each(call, {TypeKind::String, TypeKind::String, TypeKind::Int});
    if (call.name == "regexp_extract") return call.kernel(loop<Text, Text, int32_t>(extract_first), TypeKind::String);
    return call.kernel(loop<Text, Text, int32_t>(extract_all), Type::array(TypeKind::String));
}

ExprPtr bind_regexp_substr(Call& call) {
    coerce_all(call, TypeKind::String);
    const auto first_match = [](Text text, Text pattern) {
        const Text match = extract_first(text, pattern, 0);
        return match.empty() ? std::nullopt : std::optional(match);
    };
    return maybe_null(call.kernel(loop<Text, Text>(first_match), TypeKind::String));
}

ExprPtr bind_regexp_count(Call& call) {
    coerce_all(call, TypeKind::String);
    const auto count = [](Text text, Text pattern) {
        int32_t matches = 0;
        for (Regex::Matcher matcher(Regex::recent(pattern), text); matcher.find();) ++matches;
        return matches;
    };
    return call.kernel(loop<Text, Text>(count), TypeKind::Int);
}

ExprPtr bind_regexp_instr(Call& call) {
    default_argument(call, 2, int_literal(0));
    coerce_each(call, {TypeKind::String, TypeKind::String, TypeKind::Int});
    const auto position = [](Text text, Text pattern, int32_t /*group, which Spark ignores*/) {
        Regex::Matcher matcher(Regex::recent(pattern), text);
        return matcher.find() ? static_cast<int32_t>(utf8::utf16_length(text.substr(0, matcher.begin())) + 1) : 0;
    };
    return call.kernel(loop<Text, Text, int32_t>(position), TypeKind::Int);
}

[[noreturn]] void fail_replacement(Text replacement) {
    fail("INVALID_REGEXP_REPLACE",
         "The replacement '{}' names no group of the pattern, or ends in a backslash. Write \\$ for a dollar sign.",
         replacement);
}

/// Reads `1` or `{name}` at `position`, after a dollar sign. It takes as many digits as still name a group.
size_t read_group_reference(const Regex& regex, Text replacement, size_t& position) {
    const auto digit = [&] { return position < replacement.size() ? size_t(replacement[position] - '0') : 10; };
    std::optional<size_t> number;
    if (const size_t close = replacement.find('}', position); close != Text::npos && replacement[position] == '{') {
        number = regex.group_number(std::string(replacement.substr(position + 1, close - position - 1)));
        position = close + 1;
    } else {
        for (; digit() < 10 && number.value_or(0) * 10 + digit() <= regex.group_count(); ++position) {
            number = number.value_or(0) * 10 + digit();
        }
    }
    if (!number) fail_replacement(replacement);
    return *number;
}

void append_replacement(std::string& out, const Regex& regex, const Regex::Matcher& matcher, Text replacement) {
    for (size_t position = 0; position < replacement.size();) {
        const char next = replacement[position++];
        if (next == '$') {
            out += matcher.group(read_group_reference(regex, replacement, position));
        } else if (next != '\\') {
            out += next;
        } else {
            if (position == replacement.size()) fail_replacement(replacement);
            out += replacement[position++];
        }
    }
}

std::string replace_matches(Text text, Text pattern, Text replacement, int32_t position) {
    const Regex& regex = Regex::recent(pattern);
    size_t start = 0;
    for (int64_t units = position - 1; units > 0 && start < text.size(); start += utf8::width(text[start])) {
        units -= utf8::width(text[start]) == 4 ? 2 : 1;
    }
    if (position > 1 && start == text.size()) return std::string(text);
    std::string out(text.substr(0, start));
    text.remove_prefix(start);
    size_t copied = 0;
    for (Regex::Matcher matcher(regex, text); matcher.find(); copied = matcher.end()) {
        out += text.substr(copied, matcher.begin() - copied);
        append_replacement(out, regex, matcher, replacement);
    }
    return out.append(text.substr(copied));
}

ExprPtr bind_regexp_replace(Call& call) {
    default_argument(call, 3, int_literal(1));
    coerce_each(call, {TypeKind::String, TypeKind::String, TypeKind::String, TypeKind::Int});
    const Value position = call.constant(3);
    if (!position.is_null() && position.as_int() <= 0) call.mismatch("VALUE_OUT_OF_RANGE", "position must be positive");
    return call.kernel(loop<Text, Text, Text, int32_t>(replace_matches), TypeKind::String);
}

Value split_text(Text text, Text pattern, int32_t limit) {
    const std::vector<Text> parts = split_by_pattern(text, pattern, limit);
    return Value::list(Value::List(parts.begin(), parts.end()));
}

ExprPtr bind_split(Call& call) {
    default_argument(call, 2, int_literal(-1));
    coerce_each(call, {TypeKind::String, TypeKind::String, TypeKind::Int});
    const Type result = Type::array(TypeKind::String, false);
    const Value* pattern = literal_value(call[1]);
    const Value* limit = literal_value(call[2]);
    if (pattern != nullptr && limit != nullptr && limit->as_int() <= 0 && !pattern->as_string().empty() &&
        pattern->as_string().find_first_of("\\.[]{}()*+?^$|") == std::string::npos) {
        return resolved::native("string_split($0, $1)", {call[0], call[1]}, result);
    }
    return call.kernel(loop<Text, Text, int32_t>(split_text), result);
}

void check_like_escapes(Text pattern, Text escape) {
    for (size_t at = pattern.find(escape); at != Text::npos; at = pattern.find(escape, at)) {
        at += escape.size();
        if (at == pattern.size()) {
            fail("INVALID_FORMAT.ESC_AT_THE_END", "The pattern '{}' ends in its escape character. Double it.", pattern);
        }
        if (pattern[at] != '%' && pattern[at] != '_' && !pattern.substr(at).starts_with(escape)) {
            fail("INVALID_FORMAT.ESC_IN_THE_MIDDLE",
                 "In the pattern '{}', the escape character may stand only before %, _ or itself. Double it.", pattern);
        }
        at += utf8::width(pattern[at]);
    }
}

/// On a mismatch it lets the latest `%` take one more character; earlier ones never need to.
bool matches_like(Text text, Text pattern, Text escape) {
    std::optional<std::pair<Text, Text>> retry;
    while (!pattern.empty() || !text.empty()) {
        const bool escaped = pattern.starts_with(escape);
        if (escaped) pattern.remove_prefix(escape.size());
        const Text wanted = pattern.substr(0, utf8::offset(pattern, 1));
        pattern.remove_prefix(wanted.size());
        if (!escaped && wanted == "%") {
            retry = {text, pattern};
        } else if (!text.empty() && !wanted.empty() && ((!escaped && wanted == "_") || text.starts_with(wanted))) {
            text.remove_prefix(utf8::width(text[0]));
        } else if (retry && !retry->first.empty()) {
            retry->first.remove_prefix(utf8::width(retry->first[0]));
            std::tie(text, pattern) = *retry;
        } else {
            return false;
        }
    }
    return true;
}

std::string like_escape(Call& call) {
    if (call.size() == 2) return "\\";
    const Value* escape = call.type(2).is(TypeKind::String) ? literal_value(call[2]) : nullptr;
    if (escape == nullptr || utf8::length(escape->as_string()) != 1) {
        fail("INVALID_ESCAPE_CHAR", "The escape of LIKE must be a literal of one character, not {}.", call[2]->display);
    }
    return escape->as_string();
}

ExprPtr like(const ExprPtr& value, const ExprPtr& pattern, const std::string& escape) {
    const Value* known = literal_value(pattern);
    if (known == nullptr || known->as_string().find(escape) != std::string::npos) {
        const auto matches = [escape](Text text, Text wanted) {
            check_like_escapes(wanted, escape);
            return matches_like(text, wanted, escape);
        };
        return resolved::kernel(loop<Text, Text>(matches), {value, pattern}, TypeKind::Boolean);
    }
    const Text text = known->as_string();
    if (text.ends_with('%') && text.find_first_of("%_") == text.size() - 1) {
        const ExprPtr prefix = string_literal(text.substr(0, text.size() - 1));
        return resolved::with_op(resolved::native("prefix($0, $1)", {value, prefix}, TypeKind::Boolean),
                                 resolved::Op::StartsWith);
    }
    return resolved::native("($0 LIKE $1)", {value, pattern}, TypeKind::Boolean);
}

ExprPtr bind_like(Call& call) {
    coerce_each(call, {TypeKind::String, TypeKind::String});
    const std::string escape = like_escape(call);
    call.display = fmt("{} LIKE {}", call[0]->display, call[1]->display);
    if (escape != "\\") call.display += fmt(" ESCAPE '{}'", escape);
    return like(call[0], call[1], escape);
}

ExprPtr bind_ilike(Call& call) {
    coerce_each(call, {TypeKind::String, TypeKind::String});
    call.display = call_text(call.name, {call[0], call[1]});
    const Value* known = literal_value(call[1]);
    const ExprPtr pattern =
        known != nullptr ? string_literal(to_lower(known->as_string())) : call.function("lower", {call[1]});
    return like(call.function("lower", {call[0]}), pattern, like_escape(call));
}

}  // namespace

Family regex_family() {
    return {
        "string",
        {
            {"like", "str, pattern[, escape]", "Whether str fits a pattern in which % is any text and _ any character.",
             "'lochan' LIKE 'lo%'", bind_like},
            {"ilike", "str, pattern[, escape]", "As `like`, ignoring case.", "'Lochan' ILIKE 'lo%'", bind_ilike},
            {"rlike regexp regexp_like", "str, regexp", "Whether a regular expression matches part of str.",
             "'A12' RLIKE '[0-9]+'", bind_rlike},
            {"regexp_extract", "str, regexp[, idx]", "A group of the first match, or the empty string.",
             "regexp_extract('A12', '([0-9]+)')", bind_regexp_extract},
            {"regexp_extract_all", "str, regexp[, idx]", "A group of every match.",
             "regexp_extract_all('A1 B2', '([0-9])')", bind_regexp_extract},
            {"regexp_substr", "str, regexp", "The first match, or NULL.", "regexp_substr('A12', '[0-9]+')",
             bind_regexp_substr},
            {"regexp_count", "str, regexp", "The number of matches.", "regexp_count('A12', '[0-9]')",
             bind_regexp_count},
            {"regexp_instr", "str, regexp[, idx]", "The position of the first match, from 1, or 0.",
             "regexp_instr('A12', '[0-9]')", bind_regexp_instr},
            {"regexp_replace", "str, regexp, rep[, position]", "Replaces each match; $1 in rep is its first group.",
             "regexp_replace('A12', '[0-9]', '#')", bind_regexp_replace},
            {"split", "str, regex[, limit]", "The parts between matches, at most `limit` of them.", "split('a,b', ',')",
             bind_split},
        }};
}

}  // namespace lochan::functions
