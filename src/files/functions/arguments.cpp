#include "files/functions/arguments.h"

#include "base/type_json.h"
#include "files/as_read.h"
#include "files/files.h"
#include "plan/build.h"
#include "sql/parser.h"

namespace lochan::files {
namespace {

/// An error has no span, since that would be in this text and not in the statement. Its class is, as in Spark, that of
/// reading the text as a single type.
Type parse_ddl(const std::string& text) {
    std::string error_class;
    try {
        return sql::parse_type(text);
    } catch (const Error& error) {
        // Spark minds the text after an unknown type before it minds the type.
        const bool is_first_of_several_words = error.span().begin == 0 && error.span().end < trim(text).size();
        error_class = is_first_of_several_words ? "PARSE_SYNTAX_ERROR" : error.error_class();
    }
    try {
        return sql::parse_type_or_schema(text);
    } catch (const Error& error) {
        fail(error_class, "In the schema {}: {}", records::excerpt(text), error.message());
    }
}

}  // namespace

void register_functions() {
    functions::add_family(csv_family);
    functions::add_family(json_family);
    functions::add_family(xml_family);
}

records::Settings settings_of(const functions::Call& call) { return {call.context.time_zone, call.context.setting}; }

Options options_argument(const functions::Call& call, size_t index) {
    if (index >= call.size()) return {};
    const Type& type = call.type(index);
    const auto value = type.is(TypeKind::Map) ? call.try_constant(index) : std::nullopt;
    if (!value || value->is_null()) {
        fail("INVALID_OPTIONS.NON_MAP_FUNCTION", "Give the options of {} as map('name', 'value', ...).", call.name);
    }
    if (!type.key().is(TypeKind::String) || !type.value().is(TypeKind::String)) {
        fail("INVALID_OPTIONS.NON_STRING_TYPE", "The options of {} must be strings, not {}.", call.name, type.to_sql());
    }
    Options options;
    for (const Value& entry : value->items()) {
        if (!entry.items()[1].is_null()) options[entry.items()[0].as_string()] = entry.items()[1].as_string();
    }
    return options;
}

Type schema_argument(const functions::Call& call, size_t index) {
    const auto text = call.try_constant(index);
    if (!text || text->is_null() || !call.type(index).is(TypeKind::String)) {
        fail("INVALID_SCHEMA.NON_STRING_LITERAL", "The schema of {} must be a constant string such as 'a INT', not {}.",
             call.name, call[index]->display);
    }
    // PySpark sends a StructType as JSON.
    const std::string& schema = text->as_string();
    return as_read({.type = trim(schema).starts_with('{') ? type_from_json(schema) : parse_ddl(schema)}).type;
}

std::string sample_argument(functions::Call& call) {
    const Value text = call.constant(0);
    if (text.is_null()) call.mismatch("UNEXPECTED_NULL", "the text must not be NULL");
    if (!call.type(0).is(TypeKind::String)) call.unexpected_type(0, "STRING");
    call.display = fmt("{}({})", call.name, call[0]->display);
    return text.as_string();
}

void require_row_keeping_mode(const functions::Call& call, records::ParseMode mode) {
    if (mode != records::ParseMode::DropMalformed) return;
    fail("PARSE_MODE_UNSUPPORTED", "{} cannot drop rows. Use the mode PERMISSIVE or FAILFAST.", call.name);
}

resolved::ExprPtr over_first_argument(functions::Call& call, engine::Kernel::Run run, Type result) {
    call.display = fmt("{}({})", call.name, call[0]->display);
    return resolved::with_nullable(resolved::kernel(std::move(run), {call[0]}, std::move(result)), true);
}

}  // namespace lochan::files
