#include "base/type_json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace lochan {
namespace {

using Json = nlohmann::ordered_json;

std::string json_scalar_name(const Type& type) {
    switch (type.kind()) {
        case TypeKind::Byte: return "byte";
        case TypeKind::Short: return "short";
        case TypeKind::Int: return "integer";
        case TypeKind::Long: return "long";
        default: return type.to_string();
    }
}

Json to_json(const Type& type) {
    if (type.is(TypeKind::Array)) {
        return {{"type", "array"}, {"elementType", to_json(type.element())}, {"containsNull", type.contains_null()}};
    }
    if (type.is(TypeKind::Map)) {
        return {{"type", "map"},
                {"keyType", to_json(type.key())},
                {"valueType", to_json(type.value())},
                {"valueContainsNull", type.contains_null()}};
    }
    if (!type.is(TypeKind::Struct)) return json_scalar_name(type);
    Json fields = Json::array();
    for (const Field& field : type.children()) {
        Json metadata = Json::object();
        for (const auto& [key, value] : field.metadata) metadata[key] = Json::parse(value);
        fields.push_back({{"name", field.name},
                          {"type", to_json(field.type)},
                          {"nullable", field.nullable},
                          {"metadata", metadata}});
    }
    return {{"type", "struct"}, {"fields", fields}};
}

/// Every type whose name holds no number.
const std::map<std::string, Type>& named_types() {
    static const auto types = [] {
        std::map<std::string, Type> by_name{{"null", TypeKind::Null}, {"decimal", TypeKind::Decimal}};
        for (int kind = 0; kind <= static_cast<int>(TypeKind::Variant); ++kind) {
            const Type type(static_cast<TypeKind>(kind));
            if (!type.is_nested()) by_name.emplace(json_scalar_name(type), type);
        }
        for (int start = 0; start <= static_cast<int>(IntervalUnit::Second); ++start) {
            const auto last =
                start <= static_cast<int>(IntervalUnit::Month) ? IntervalUnit::Month : IntervalUnit::Second;
            for (int end = start; end <= static_cast<int>(last); ++end) {
                const Type type = Type::interval(static_cast<IntervalUnit>(start), static_cast<IntervalUnit>(end));
                by_name.emplace(type.to_string(), type);
            }
        }
        return by_name;
    }();
    return types;
}

Type scalar_from_name(const std::string& name) {
    if (const auto found = named_types().find(name); found != named_types().end()) return found->second;
    if (const size_t open = name.find('('); open != std::string::npos && name.ends_with(')')) {
        const std::string base = name.substr(0, open);
        const std::vector<std::string> sizes = split(name.substr(open + 1, name.size() - open - 2), ',');
        const auto size = [&](size_t i) { return static_cast<int>(parse_int_option(name, sizes[i])); };
        if (base == "decimal" && sizes.size() == 2) return Type::decimal(size(0), size(1));
        if (base == "char") return Type::limited_string(StringLimit::Char, size(0));
        if (base == "varchar") return Type::limited_string(StringLimit::Varchar, size(0));
        if (base == "time") return Type::time(size(0));
    }
    refuse("the data type " + name);
}

Type from_json(const Json& json) {
    if (json.is_string()) return scalar_from_name(json);
    const std::string kind = json.at("type");
    if (kind == "array") return Type::array(from_json(json.at("elementType")), json.at("containsNull"));
    if (kind == "map") {
        return Type::map(from_json(json.at("keyType")), from_json(json.at("valueType")), json.at("valueContainsNull"));
    }
    if (kind == "udt") return from_json(json.at("sqlType"));
    Schema fields;
    for (const Json& entry : json.at("fields")) {
        Field& field =
            fields.emplace_back(entry.at("name"), from_json(entry.at("type")), entry.value("nullable", true));
        const Json metadata = entry.value("metadata", Json::object());
        for (const auto& [key, value] : metadata.items()) field.metadata[key] = value.dump();
    }
    return Type::structure(std::move(fields));
}

}  // namespace

std::string type_to_json(const Type& type) { return to_json(type).dump(); }

Type type_from_json(std::string_view json) {
    try {
        const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
            // A struct takes three levels.
            constexpr int kDeepest = 3 * 256 + 3;
            if (depth > kDeepest) fail("INVALID_JSON_DATA_TYPE", "A data type nests more than 256 levels deep.");
            return true;
        };
        return from_json(Json::parse(json, limit_depth));
    } catch (const Json::exception& error) {
        fail("INVALID_JSON_DATA_TYPE", "This is not the JSON form of a data type: {}", error.what());
    }
}

void set_metadata_text(Field& field, std::string_view key, std::string_view text) {
    field.metadata[std::string(key)] = Json(text).dump();
}

std::optional<std::string> metadata_text(const Field& field, std::string_view key) {
    const auto text = lookup(field.metadata, key);
    if (!text) return std::nullopt;
    const Json value = Json::parse(*text);
    return value.is_string() ? value.get<std::string>() : *text;
}

}  // namespace lochan
