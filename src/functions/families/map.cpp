#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/extract.h"
#include "functions/families.h"
#include "functions/families/arguments.h"
#include "functions/families/lists.h"
#include "functions/loops.h"
#include "functions/regex.h"

namespace lochan::functions {
namespace {

Type entry_type(const Type& key, const Type& value, bool value_nullable) {
    return Type::structure(
        {{.name = "key", .type = key}, {.name = "value", .type = value, .nullable = value_nullable}});
}

/// Every second argument from `first`, cast to their common type, as an array.
ExprPtr alternate_arguments(const Call& call, size_t first, std::string_view mismatch) {
    std::vector<Type> types;
    for (size_t i = first; i < call.size(); i += 2) types.push_back(call.type(i));
    const std::optional<Type> type = common_type(types, call.context.ansi);
    if (!type) call.mismatch(mismatch, fmt("the {} have no common type", first == 0 ? "keys" : "values"));
    Exprs elements;
    for (size_t i = first; i < call.size(); i += 2) elements.push_back(cast(call.context, call[i], *type));
    return make_array(std::move(elements), *type);
}

Value pair_up(Values in) {
    const Value::List& keys = in[0].items();
    const Value::List& values = in[1].items();
    if (keys.size() != values.size()) {
        fail("MAP_KEY_VALUE_DIFF_SIZES", "A map needs a value for each key, but has {} keys and {} values.",
             keys.size(), values.size());
    }
    Value::List entries;
    for (size_t i = 0; i < keys.size(); ++i) entries.push_back(Value::list({keys[i], values[i]}));
    return Value::list(std::move(entries));
}

ExprPtr map_of_arrays(const Call& call, const ExprPtr& keys, const ExprPtr& values) {
    const Type entry = entry_type(keys->type.element(), values->type.element(), values->type.contains_null());
    return map_of_entries(call,
                          resolved::kernel(engine::for_each_row(pair_up), {keys, values}, Type::array(entry, false)));
}

ExprPtr bind_map(Call& call) {
    require_pairs(call);
    const ExprPtr keys = alternate_arguments(call, 0, "CREATE_MAP_KEY_DIFF_TYPES");
    return map_of_arrays(call, keys, alternate_arguments(call, 1, "CREATE_MAP_VALUE_DIFF_TYPES"));
}

ExprPtr bind_from_arrays(Call& call) {
    require_array(call, 0);
    require_array(call, 1);
    return map_of_arrays(call, call[0], call[1]);
}

ExprPtr bind_from_entries(Call& call) {
    const Type& type = call.type(0);
    if (!type.is(TypeKind::Array) || !type.element().is(TypeKind::Struct) || type.element().children().size() != 2) {
        call.unexpected_type(0, "ARRAY of structs with two fields");
    }
    return map_of_entries(call, call[0]);
}

ExprPtr bind_map_concat(Call& call) {
    if (call.size() == 0) return resolved::constant(Value::list({}), Type::map(TypeKind::String, TypeKind::String));
    for (const ExprPtr& argument : call.arguments) {
        if (!argument->type.is(TypeKind::Map)) call.mismatch("MAP_CONCAT_DIFF_TYPES", "every input must be a map");
    }
    const Type type = call.unify();
    Exprs parts;
    for (const ExprPtr& argument : call.arguments) parts.push_back(entries_of(argument));
    const Type entries = Type::array(entry_type(type.key(), type.value(), type.contains_null()), false);
    return map_of_entries(call,
                          resolved::with(call.function("concat", parts), [&](auto& expr) { expr.type = entries; }));
}

ExprPtr bind_keys(Call& call) { return call.native("map_keys($0)", Type::array(require_map(call, 0).key())); }
ExprPtr bind_values(Call& call) { return call.native("map_values($0)", Type::array(require_map(call, 0).value())); }

ExprPtr bind_entries(Call& call) {
    require_map(call, 0);
    return entries_of(call[0]);
}

ExprPtr bind_contains_key(Call& call) {
    if (call.type(1).is(TypeKind::Null)) call.mismatch("NULL_TYPE", "the key must have a type; cast the NULL");
    const auto type = common_type_without_strings(std::array{require_map(call, 0).key(), call.type(1)}, false);
    if (!type) call.mismatch("MAP_FUNCTION_DIFF_TYPES", "the key is not of the map's key type");
    const ExprPtr keys = cast(call.context, call.function("map_keys", {call[0]}), Type::array(*type));
    return maybe_null(
        resolved::native("list_contains($0, $1)", {keys, cast(call.context, call[1], *type)}, TypeKind::Boolean));
}

Value parse_entries(std::string_view text, std::string_view between_pairs, std::string_view inside_pair) {
    Value::List entries;
    for (const std::string_view pair : split_by_pattern(text, between_pairs, -1)) {
        const auto parts = split_by_pattern(pair, inside_pair, 2);
        entries.push_back(Value::list({parts[0], parts.size() == 2 ? Value(parts[1]) : Value()}));
    }
    return Value::list(std::move(entries));
}

ExprPtr bind_str_to_map(Call& call) {
    default_argument(call, 1, string_literal(","));
    default_argument(call, 2, string_literal(":"));
    coerce_all(call, TypeKind::String);
    const Type entries = Type::array(entry_type(TypeKind::String, TypeKind::String, true), false);
    return map_of_entries(
        call, call.kernel(loop<std::string_view, std::string_view, std::string_view>(parse_entries), entries));
}

}  // namespace

Family map_family() {
    return {"map",
            {
                {"map", "[key1, value1, ...]", "A map of the given keys and values.", "map('a', 1)", bind_map},
                {"map_from_arrays", "keys, values", "A map of two arrays of one length.",
                 "map_from_arrays(array('a'), array(1))", bind_from_arrays},
                {"map_from_entries", "entries", "A map of an array of structs, each a key and a value.",
                 "map_from_entries(array(struct('a', 1)))", bind_from_entries},
                {"map_concat", "[map1, ...]", "The entries of all the maps.", "map_concat(map('a', 1), map('b', 2))",
                 bind_map_concat},
                {"map_keys", "map", "An array of the keys.", "map_keys(map('a', 1))", bind_keys},
                {"map_values", "map", "An array of the values.", "map_values(map('a', 1))", bind_values},
                {"map_entries", "map", "An array of structs, each a key and its value.", "map_entries(map('a', 1))",
                 bind_entries},
                {"map_contains_key", "map, key", "Whether the map has the key.", "map_contains_key(map('a', 1), 'a')",
                 bind_contains_key},
                {"str_to_map", "text[, pairDelim[, keyValueDelim]]", "A map of text split by two regular expressions.",
                 "str_to_map('a:1,b:2')", bind_str_to_map},
            }};
}

}  // namespace lochan::functions
