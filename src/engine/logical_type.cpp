#include "engine/logical_type.h"

#include "engine/query.h"

namespace lochan::engine {
namespace {

struct EngineType {
    duckdb_type id;
    std::string_view name;
};

EngineType engine_type(TypeKind kind) {
    switch (kind) {
        case TypeKind::Boolean: return {DUCKDB_TYPE_BOOLEAN, "BOOLEAN"};
        case TypeKind::Byte: return {DUCKDB_TYPE_TINYINT, "TINYINT"};
        case TypeKind::Short: return {DUCKDB_TYPE_SMALLINT, "SMALLINT"};
        case TypeKind::Null:
        case TypeKind::Int:
        case TypeKind::YearMonthInterval: return {DUCKDB_TYPE_INTEGER, "INTEGER"};
        case TypeKind::Long:
        case TypeKind::Time:
        case TypeKind::DayTimeInterval: return {DUCKDB_TYPE_BIGINT, "BIGINT"};
        case TypeKind::Decimal: return {DUCKDB_TYPE_DECIMAL, "DECIMAL"};
        case TypeKind::Float: return {DUCKDB_TYPE_FLOAT, "FLOAT"};
        case TypeKind::Double: return {DUCKDB_TYPE_DOUBLE, "DOUBLE"};
        case TypeKind::String: return {DUCKDB_TYPE_VARCHAR, "VARCHAR"};
        case TypeKind::Binary: return {DUCKDB_TYPE_BLOB, "BLOB"};
        case TypeKind::Date: return {DUCKDB_TYPE_DATE, "DATE"};
        case TypeKind::Timestamp: return {DUCKDB_TYPE_TIMESTAMP_TZ, "TIMESTAMPTZ"};
        case TypeKind::TimestampNtz: return {DUCKDB_TYPE_TIMESTAMP, "TIMESTAMP"};
        case TypeKind::CalendarInterval: return {DUCKDB_TYPE_INTERVAL, "INTERVAL"};
        case TypeKind::Array: return {DUCKDB_TYPE_LIST, "LIST"};
        case TypeKind::Map: return {DUCKDB_TYPE_MAP, "MAP"};
        case TypeKind::Struct:
        case TypeKind::Variant: break;
    }
    return {DUCKDB_TYPE_STRUCT, "STRUCT"};
}

/// The engine has no empty struct.
Types stored_fields(const Type& type) {
    if (type.is(TypeKind::Variant)) return types_of(variant_storage().children());
    return type.children().empty() ? Types{TypeKind::Int} : types_of(type.children());
}

LogicalType struct_type(const Types& fields) {
    std::vector<LogicalType> owned;
    std::vector<std::string> names;
    for (const Type& field : fields) {
        names.push_back(fmt("f{}", owned.size()));
        owned.push_back(logical_type(field));
    }
    std::vector<duckdb_logical_type> handles;
    std::vector<const char*> name_pointers;
    for (size_t i = 0; i < fields.size(); ++i) {
        handles.push_back(owned[i].get());
        name_pointers.push_back(names[i].c_str());
    }
    return LogicalType(duckdb_create_struct_type(handles.data(), name_pointers.data(), fields.size()));
}

bool child_has_layout_of(duckdb_logical_type child, const Type& type) {
    return has_layout_of(LogicalType(child).get(), type);
}

}  // namespace

const Type& variant_storage() {
    static const Type type = Type::structure({{"value", TypeKind::Binary}, {"metadata", TypeKind::Binary}});
    return type;
}

std::string type_sql(const Type& type) {
    switch (type.kind()) {
        case TypeKind::Decimal: return fmt("DECIMAL({},{})", type.precision(), type.scale());
        case TypeKind::Array: return type_sql(type.element()) + "[]";
        case TypeKind::Map: return fmt("MAP({}, {})", type_sql(type.key()), type_sql(type.value()));
        case TypeKind::Struct:
        case TypeKind::Variant: {
            size_t index = 0;
            const auto field_sql = [&](const Type& field) { return fmt("f{} {}", index++, type_sql(field)); };
            return fmt("STRUCT({})", join(stored_fields(type), ", ", field_sql));
        }
        default: return std::string(engine_type(type.kind()).name);
    }
}

LogicalType logical_type(const Type& type) {
    switch (type.kind()) {
        case TypeKind::Decimal: return LogicalType(duckdb_create_decimal_type(type.precision(), type.scale()));
        case TypeKind::Array: return LogicalType(duckdb_create_list_type(logical_type(type.element()).get()));
        case TypeKind::Map:
            return LogicalType(
                duckdb_create_map_type(logical_type(type.key()).get(), logical_type(type.value()).get()));
        case TypeKind::Struct:
        case TypeKind::Variant: return struct_type(stored_fields(type));
        default: return LogicalType(duckdb_create_logical_type(engine_type(type.kind()).id));
    }
}

bool has_layout_of(duckdb_logical_type actual, const Type& type) {
    const duckdb_type id = duckdb_get_type_id(actual);
    if (id == DUCKDB_TYPE_SQLNULL) return type.is(TypeKind::Null);
    if (id != engine_type(type.kind()).id) return false;
    switch (type.kind()) {
        case TypeKind::Decimal:
            return duckdb_decimal_width(actual) == type.precision() && duckdb_decimal_scale(actual) == type.scale();
        case TypeKind::Array: return child_has_layout_of(duckdb_list_type_child_type(actual), type.element());
        case TypeKind::Map:
            return child_has_layout_of(duckdb_map_type_key_type(actual), type.key()) &&
                   child_has_layout_of(duckdb_map_type_value_type(actual), type.value());
        case TypeKind::Struct:
        case TypeKind::Variant: {
            const Types fields = stored_fields(type);
            if (duckdb_struct_type_child_count(actual) != fields.size()) return false;
            for (size_t i = 0; i < fields.size(); ++i) {
                if (!child_has_layout_of(duckdb_struct_type_child_type(actual, i), fields[i])) return false;
            }
            return true;
        }
        default: return true;
    }
}

}  // namespace lochan::engine
