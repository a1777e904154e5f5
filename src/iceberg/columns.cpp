#include "iceberg/columns.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/type_json.h"
#include "functions/parse_text.h"
#include "functions/to_text.h"
#include "iceberg/avro/schema.h"
#include "iceberg/values.h"

namespace lochan::iceberg {
namespace {

using nlohmann::json;

const std::map<std::string, Type>& plain_types() {
    static const std::map<std::string, Type> types{{"boolean", TypeKind::Boolean},
                                                   {"int", TypeKind::Int},
                                                   {"long", TypeKind::Long},
                                                   {"float", TypeKind::Float},
                                                   {"double", TypeKind::Double},
                                                   {"date", TypeKind::Date},
                                                   {"time", Type::time(6)},
                                                   {"timestamp", TypeKind::TimestampNtz},
                                                   {"timestamptz", TypeKind::Timestamp},
                                                   {"string", TypeKind::String},
                                                   {"binary", TypeKind::Binary},
                                                   {"variant", TypeKind::Variant},
                                                   {"unknown", TypeKind::Null}};
    return types;
}

Type parse_decimal_type(const std::string& name) {
    const size_t open = name.find('(') + 1;
    const std::vector<std::string> sizes = split(name.substr(open, name.find(')') - open), ',');
    const int64_t precision = functions::parse_integer(sizes.front()).value_or(0);
    const int64_t scale = functions::parse_integer(sizes.back()).value_or(-1);
    if (sizes.size() != 2 || precision < 1 || precision > kMaxDecimalPrecision || scale < 0 || scale > precision) {
        throw avro::Malformed(name + " is no type");
    }
    return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

/// A struct's own default only says that it is not NULL: its fields keep theirs.
Value parse_default(const json& value, const Type& type, const std::map<int32_t, Value>& of_fields) {
    if (value.is_null() || !type.is_nested()) return from_json_value(value, type);
    Value::List items;
    if (type.is(TypeKind::Array)) {
        for (const json& item : value) items.push_back(parse_default(item, type.element(), of_fields));
    } else if (type.is(TypeKind::Map)) {
        for (size_t i = 0; i < value.at("keys").size(); ++i) {
            items.push_back(Value::list({parse_default(value.at("keys").at(i), type.key(), of_fields),
                                         parse_default(value.at("values").at(i), type.value(), of_fields)}));
        }
    } else {
        for (const Field& field : type.children()) {
            const auto given = value.find(std::to_string(id_of(field)));
            const auto own = of_fields.find(id_of(field));
            if (given != value.end()) {
                items.push_back(parse_default(*given, field.type, of_fields));
            } else {
                items.push_back(own == of_fields.end() ? Value() : own->second);
            }
        }
    }
    return Value::list(std::move(items));
}

json default_to_json(const Value& value, const Type& type) {
    if (value.is_null() || !type.is_nested()) return to_json_value(value, type);
    if (type.is(TypeKind::Struct)) return json::object();
    json keys = json::array();
    json values = json::array();
    for (const Value& item : value.items()) {
        if (type.is(TypeKind::Array)) {
            values.push_back(default_to_json(item, type.element()));
        } else {
            keys.push_back(default_to_json(item.items()[0], type.key()));
            values.push_back(default_to_json(item.items()[1], type.value()));
        }
    }
    return type.is(TypeKind::Array) ? values : json{{"keys", keys}, {"values", values}};
}

/// Spark SQL that means the same in every time zone.
std::string to_literal(const Value& value, const Type& type) {
    if (type.is(TypeKind::Timestamp)) return fmt("TIMESTAMP '{}'", to_human_text(value, type));
    return functions::to_sql_text(value, type);
}

class ColumnsParser {
public:
    explicit ColumnsParser(Columns& columns) : columns_(columns) {}

    Schema fields(const json& structure, int depth) {
        Schema parsed;
        for (const json& source : structure.at("fields")) {
            Field field = part(source.at("name"), source.at("id"), source.at("type"), source.at("required"), depth);
            if (const json doc = source.value("doc", json()); doc.is_string()) {
                set_metadata_text(field, "comment", doc.get<std::string>());
            }
            read_default(source, "initial-default", field, columns_.initial_defaults);
            read_default(source, "write-default", field, columns_.write_defaults);
            const auto written = columns_.write_defaults.find(id_of(field));
            if (written != columns_.write_defaults.end()) {
                table::set_default_expression(field, to_literal(written->second, field.type));
            }
            parsed.push_back(std::move(field));
        }
        return parsed;
    }

private:
    static void read_default(const json& source, const char* key, const Field& field, std::map<int32_t, Value>& into) {
        Value value = parse_default(source.value(key, json()), field.type, into);
        if (!value.is_null()) into[id_of(field)] = std::move(value);
    }

    Field part(std::string name, int32_t id, const json& type, bool required, int depth) {
        constexpr int kMaxDepth = 100;
        if (depth > kMaxDepth) throw avro::Malformed("its schema is nested too deeply");
        return {.name = std::move(name),
                .type = type.is_string() ? primitive(type, id) : nested(type, depth + 1),
                .nullable = !required,
                .id = id};
    }

    Type nested(const json& type, int depth) {
        const auto child = [&](const std::string& name) {
            return part(name, type.at(name + "-id"), type.at(name), type.value(name + "-required", true), depth);
        };
        if (type.at("type") == "list") return Type::nested(TypeKind::Array, {child("element")});
        if (type.at("type") == "map") return Type::nested(TypeKind::Map, {child("key"), child("value")});
        return Type::structure(fields(type, depth));
    }

    Type primitive(const std::string& name, int32_t id) {
        if (const auto plain = plain_types().find(name); plain != plain_types().end()) return plain->second;
        if (name.starts_with("decimal(")) return parse_decimal_type(name);
        columns_.special_types[id] = name;
        if (name == "uuid") return TypeKind::String;
        if (name == "timestamp_ns") return TypeKind::TimestampNtz;
        return name == "timestamptz_ns" ? TypeKind::Timestamp : TypeKind::Binary;
    }

    Columns& columns_;
};

json fields_to_json(const Schema& fields, const Columns& columns);

json type_to_json(const Field& field, const Columns& columns) {
    const Type& type = field.type;
    if (const auto special = columns.special_types.find(id_of(field)); special != columns.special_types.end()) {
        return special->second;
    }
    if (type.is(TypeKind::Decimal)) return fmt("decimal({}, {})", type.precision(), type.scale());
    if (type.is(TypeKind::Struct)) return fields_to_json(type.children(), columns);
    if (type.is_nested()) {
        json nested{{"type", type.is(TypeKind::Array) ? "list" : "map"}};
        for (const Field& child : type.children()) {
            nested[child.name] = type_to_json(child, columns);
            nested[child.name + "-id"] = id_of(child);
            if (child.name != "key") nested[child.name + "-required"] = !child.nullable;
        }
        return nested;
    }
    const auto plain = std::ranges::find_if(plain_types(), [&](const auto& entry) { return entry.second == type; });
    ensure(plain != plain_types().end(), "a table's columns have Iceberg's types");
    return plain->first;
}

json fields_to_json(const Schema& fields, const Columns& columns) {
    json list = json::array();
    for (const Field& field : fields) {
        json entry{{"id", id_of(field)},
                   {"name", field.name},
                   {"required", !field.nullable},
                   {"type", type_to_json(field, columns)}};
        if (const auto comment = metadata_text(field, "comment")) entry["doc"] = *comment;
        const auto add_default = [&](const char* key, const std::map<int32_t, Value>& defaults) {
            const auto found = defaults.find(id_of(field));
            if (found != defaults.end()) entry[key] = default_to_json(found->second, field.type);
        };
        add_default("initial-default", columns.initial_defaults);
        add_default("write-default", columns.write_defaults);
        list.push_back(std::move(entry));
    }
    return {{"type", "struct"}, {"fields", std::move(list)}};
}

bool find_id(const Schema& fields, int32_t id, table::ColumnPath& path) {
    for (size_t i = 0; i < fields.size(); ++i) {
        path.push_back(i);
        if (fields[i].id == id) return true;
        if (fields[i].type.is(TypeKind::Struct) && find_id(fields[i].type.children(), id, path)) return true;
        path.pop_back();
    }
    return false;
}

}  // namespace

std::optional<table::ColumnPath> Columns::path_of(int32_t field_id) const {
    table::ColumnPath path;
    return find_id(fields, field_id, path) ? std::optional(std::move(path)) : std::nullopt;
}

const Field& Columns::field(int32_t field_id) const {
    return table::field_at(fields, path_of(field_id).value_or(table::ColumnPath()));
}

Columns parse_columns(const json& schema) {
    Columns columns{.id = schema.value("schema-id", 0),
                    .identifier_ids = schema.value("identifier-field-ids", std::vector<int32_t>())};
    columns.fields = ColumnsParser(columns).fields(schema, 0);
    return columns;
}

json to_json(const Columns& columns) {
    json schema = fields_to_json(columns.fields, columns);
    schema["schema-id"] = columns.id;
    if (!columns.identifier_ids.empty()) schema["identifier-field-ids"] = columns.identifier_ids;
    return schema;
}

int32_t id_of(const Field& field) { return field.id.value_or(-1); }

void for_each_field(const Schema& fields, const std::function<void(const Field&)>& visit) {
    for (const Field& field : fields) {
        visit(field);
        for_each_field(field.type.children(), visit);
    }
}

}  // namespace lochan::iceberg
