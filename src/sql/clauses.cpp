#include "functions/cast.h"
#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

PartitionValue partition_value(Cursor& in) {
    PartitionValue entry{in.identifier()};
    if (!in.accept("=")) return entry;
    if (in.at("DEFAULT")) {
        fail_at(in.peek().span, "REF_DEFAULT_VALUE_IS_NOT_ALLOWED_IN_PARTITION",
                "A partition's value cannot be DEFAULT.");
    }
    entry.value = try_literal(in);
    if (!entry.value) in.expected("a literal");
    return entry;
}

std::string literal_text(const Literal& constant, Span span) {
    if (constant.value.is_null()) fail_at(span, "INVALID_SQL_SYNTAX.OPTION_IS_INVALID", "This value cannot be NULL.");
    if (constant.type.is(TypeKind::String)) return constant.value.as_string();
    return functions::cast_value({}, constant.value, constant.type, TypeKind::String).as_string();
}

}  // namespace

bool if_exists(Cursor& in) { return in.accept("IF EXISTS"); }
bool if_not_exists(Cursor& in) { return in.accept("IF NOT EXISTS"); }

std::vector<std::string> name_list(Cursor& in) { return in.bracketed_list(&Cursor::declared_name); }

std::string property_key(Cursor& in) {
    // In `('key' 'value')` the two strings stay apart.
    if (in.peek().kind == TokenKind::String && in.peek(1).kind == TokenKind::String && in.at_item_end(2)) {
        return string_value(in.advance().text);
    }
    return in.at_string() ? in.string() : join(in.name(), ".");
}

std::string constant_text(Cursor& in) {
    if (in.at_any({"TRUE", "FALSE"})) return ascii_lower(in.advance().key);
    if (in.peek().kind == TokenKind::Number && in.at_item_end(1)) return std::string(in.advance().text);
    if (in.at_name() && in.at_item_end(1) && !in.at("NULL")) in.expected("a value; put text in quotes");
    const ExprPtr value = value_expression(in);
    return literal_text(in.evaluate(value, "The value"), value->span);
}

Properties properties(Cursor& in, bool last_duplicate_wins) {
    Properties result;
    in.expect("(");
    do {
        const Span span = in.peek().span;
        const std::string key = property_key(in);
        in.accept("=");
        if (in.at_item_end()) in.expected(fmt("a value for {}", key));
        if (!result.insert_or_assign(key, constant_text(in)).second && !last_duplicate_wins) {
            fail_at(span, "DUPLICATE_KEY", "The key {} is given twice.", quote_name(key));
        }
    } while (in.accept(","));
    in.expect(")");
    return result;
}

Options options(Cursor& in) {
    const Properties given = properties(in);
    return {given.begin(), given.end()};
}

PartitionSpec partition_spec(Cursor& in) {
    const uint32_t begin = in.offset();
    if (!in.at("(", 1) || !in.accept("PARTITION")) return {};
    PartitionSpec spec = in.bracketed_list(partition_value);
    Options seen;
    for (const PartitionValue& entry : spec) {
        if (!seen.emplace(entry.column, "").second) {
            fail_at(in.span_from(begin), "DUPLICATE_KEY", "The partition column {} is given twice.",
                    quote_name(entry.column));
        }
    }
    return spec;
}

Name table_or_path(Cursor& in) { return in.at_string() ? Name{"delta", in.string()} : in.name(); }

void once(const Cursor& in, bool seen, std::string_view clause) {
    if (seen) fail_at(in.peek().span, "DUPLICATE_CLAUSES", "{} is given twice. Keep one.", clause);
}

void fail_outside_pipeline(const Cursor& in, std::string_view what) {
    fail_at(in.peek().span, "NOT_IMPLEMENTED",
            "{} belongs in a pipeline. Put it in one of a pipeline's files and use `lochan run`; `lochan init DIR` "
            "makes an example.",
            what);
}

}  // namespace lochan::sql
