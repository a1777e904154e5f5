#include "parquet/layout.h"

#include <cmath>

#include "base/error.h"
#include "base/type_json.h"

namespace lochan::parquet {
namespace {

Element decimal_element(const Type& type) {
    Element element{.converted = Converted::Decimal,
                    .logical = Logical::Decimal,
                    .precision = type.precision(),
                    .scale = type.scale()};
    if (type.precision() <= 18) {
        element.physical = type.precision() <= 9 ? Physical::Int32 : Physical::Int64;
    } else {
        element.physical = Physical::FixedLenByteArray;
        element.length = static_cast<int32_t>(std::ceil((type.precision() * std::log2(10.0) + 1) / 8));
    }
    return element;
}

Element leaf_element(const Field& field) {
    const auto element = [](Physical physical, std::optional<Converted> converted = {},
                            Logical logical = Logical::None) {
        return Element{.physical = physical, .converted = converted, .logical = logical};
    };
    switch (field.type.kind()) {
        case TypeKind::Null: return element(Physical::Int32, {}, Logical::Unknown);
        case TypeKind::Boolean: return element(Physical::Boolean);
        case TypeKind::Byte: return element(Physical::Int32, Converted::Int8);
        case TypeKind::Short: return element(Physical::Int32, Converted::Int16);
        case TypeKind::Int:
        case TypeKind::YearMonthInterval: return element(Physical::Int32);
        case TypeKind::Long:
        case TypeKind::DayTimeInterval: return element(Physical::Int64);
        case TypeKind::Decimal: return decimal_element(field.type);
        case TypeKind::Float: return element(Physical::Float);
        case TypeKind::Double: return element(Physical::Double);
        case TypeKind::String: return element(Physical::ByteArray, Converted::Utf8, Logical::String);
        case TypeKind::Binary: return element(Physical::ByteArray);
        case TypeKind::Date: return element(Physical::Int32, Converted::Date, Logical::Date);
        case TypeKind::Timestamp: return element(Physical::Int64, Converted::TimestampMicros, Logical::Timestamp);
        case TypeKind::TimestampNtz:
            return {.physical = Physical::Int64, .logical = Logical::Timestamp, .adjusted_to_utc = false};
        case TypeKind::Time: return {.physical = Physical::Int64, .logical = Logical::Time, .adjusted_to_utc = false};
        default:
            fail("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "Parquet cannot store the column {} of type {}. Cast it.",
                 quote_name(field.name), field.type.to_sql());
    }
}

class Builder {
public:
    explicit Builder(std::vector<Leaf>& leaves) : leaves_(leaves) {}

    std::vector<Element> fields(const Schema& schema, const Leaf& above) {
        if (schema.empty()) {
            fail("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "Parquet cannot store {} without columns. Add one.",
                 above.steps.empty() ? "a file" : "the struct " + above.display);
        }
        const auto is_void = [](const Field& field) { return field.type.is(TypeKind::Null); };
        // Something must be stored, or the rows would be lost.
        const bool keep_void = std::ranges::all_of(schema, is_void);
        std::vector<Element> elements;
        for (size_t i = 0; i < schema.size(); ++i) {
            if (keep_void || !is_void(schema[i])) elements.push_back(field(schema[i], i, above));
        }
        return elements;
    }

private:
    Element field(const Field& field, size_t index, Leaf path) {
        constexpr size_t kMaxDepth = 100;
        if (path.steps.size() == kMaxDepth) refuse(fmt("storing types nested more than {} deep", kMaxDepth));
        const bool optional = field.nullable || field.type.is(TypeKind::Null);
        path.steps.push_back({index, optional});
        path.names.push_back(field.stored_name());
        path.display += (path.display.empty() ? "" : ".") + quote_name(field.name);
        path.max_definition += optional ? 1 : 0;

        Element element = content(field, path);
        element.name = field.stored_name();
        element.repetition = optional ? Repetition::Optional : Repetition::Required;
        element.id = field.id;
        return element;
    }

    Element content(const Field& of, Leaf& path) {
        switch (of.type.kind()) {
            case TypeKind::Struct: return {.children = fields(of.type.children(), path)};
            case TypeKind::Variant:
                return {.children =
                            fields({{"value", TypeKind::Binary, false}, {"metadata", TypeKind::Binary, false}}, path)};
            case TypeKind::Array:
                return {.converted = Converted::List,
                        .logical = Logical::List,
                        .children = {repeated("list", of.type, {"element"}, path)}};
            case TypeKind::Map:
                return {.converted = Converted::Map,
                        .logical = Logical::Map,
                        .children = {repeated("key_value", of.type, {"key", "value"}, path)}};
            default: break;
        }
        Element element = leaf_element(of);
        path.type = of.type;
        path.physical = *element.physical;
        path.length = element.length;
        leaves_.push_back(path);
        return element;
    }

    Element repeated(const std::string& name, const Type& type, const std::vector<std::string>& parts, Leaf path) {
        path.names.push_back(name);
        ++path.max_definition;
        ++path.max_repetition;
        Element group{.name = name, .repetition = Repetition::Repeated};
        for (size_t i = 0; i < parts.size(); ++i) {
            const Field& part = type.children()[i];
            group.children.push_back(
                field({parts[i], part.type, part.nullable && parts[i] != "key", {}, part.id}, i, path));
        }
        return group;
    }

    std::vector<Leaf>& leaves_;
};

}  // namespace

Layout::Layout(const Schema& schema) : root{.name = "spark_schema"} {
    root.children = Builder(leaves).fields(schema, {});
    const Type whole = Type::structure(schema);
    if (whole.contains(TypeKind::YearMonthInterval) || whole.contains(TypeKind::DayTimeInterval) ||
        whole.contains(TypeKind::Variant)) {
        spark_schema = type_to_json(whole);
    }
}

}  // namespace lochan::parquet
