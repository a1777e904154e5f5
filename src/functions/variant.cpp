#include "functions/variant.h"

#include "base/variant_encoding.h"
#include "functions/calendar.h"
#include "functions/cast.h"
#include "functions/convert.h"
#include "functions/decimal.h"
#include "functions/to_text.h"

namespace lochan::functions {
namespace {

std::string encode_variant(VariantBuilder& builder, const Value& value, const Type& type) {
    if (!value.is_null() && type.is(TypeKind::Variant)) return builder.copy(VariantView(value));
    if (value.is_null() || !type.is_nested()) return VariantBuilder::scalar(value, type);
    if (type.is(TypeKind::Array)) {
        std::vector<std::string> elements;
        for (const Value& element : value.items()) elements.push_back(encode_variant(builder, element, type.element()));
        return VariantBuilder::array(elements);
    }
    VariantBuilder::Fields fields;
    const bool is_map = type.is(TypeKind::Map);
    for (const Value& item : value.items()) {
        const Field& field = type.children()[is_map ? 1 : fields.size()];
        const std::string& name = is_map ? item.items()[0].as_string() : field.name;
        if (!fields.emplace(name, encode_variant(builder, is_map ? item.items()[1] : item, field.type)).second) {
            fail("VARIANT_DUPLICATE_KEY", "The key {} appears twice, which a variant does not allow.",
                 quote_name(name));
        }
    }
    return builder.object(fields);
}

/// NULL if the scalar has no value of that type.
Value cast_scalar(const VariantView& view, const Type& to, const TimeZone& zone) {
    const auto [value, type] = view.scalar();
    if (!can_cast(type, to, CastMode::Try) || (view.kind() == VariantView::Kind::Uuid && !to.is(TypeKind::String)))
        return {};
    if (to.is(TypeKind::Timestamp) && (type.is(TypeKind::Long) || type.is(TypeKind::Decimal))) {
        const Int128 seconds =
            type.is(TypeKind::Long) ? value.as_int() : value.as_decimal() / kPowersOfTen[type.scale()];
        if (seconds > INT64_MAX / kMicrosPerSecond || seconds < INT64_MIN / kMicrosPerSecond) return {};
    }
    return Conversion{type, to, zone, OnError::Null}(value);
}

struct Decoder {
    const TimeZone& zone;
    bool fail_on_error;

    Value decode(const VariantView& view, const Type& to) const {
        if (to.is(TypeKind::Variant)) return view.to_value();
        if (view.kind() == VariantView::Kind::Null) return {};
        Value result = view.kind() == VariantView::Kind::Array || view.kind() == VariantView::Kind::Object
                           ? decode_container(view, to)
                           : cast_scalar(view, to, zone);
        if (!result.is_null() || !fail_on_error) return result;
        fail("INVALID_VARIANT_CAST", "The variant {} is not a valid {}. Use try_variant_get to get NULL instead.",
             variant_to_json(view.to_value(), zone), to.to_sql());
    }

    Value decode_container(const VariantView& view, const Type& to) const {
        if (to.is(TypeKind::String)) return variant_to_json(view.to_value(), zone);
        if (!to.is_nested() || to.is(TypeKind::Array) != (view.kind() == VariantView::Kind::Array)) return {};
        Value::List items;
        if (to.is(TypeKind::Struct)) {
            for (const Field& wanted : to.children()) {
                const auto field = view.field(wanted.name);
                items.push_back(field ? decode(*field, wanted.type) : Value());
            }
            return Value::list(std::move(items));
        }
        for (size_t i = 0; i < view.size(); ++i) {
            items.push_back(to.is(TypeKind::Array)
                                ? decode(view.child(i), to.element())
                                : Value::list({repair_utf8(view.key(i)), decode(view.child(i), to.value())}));
        }
        return Value::list(std::move(items));
    }
};

}  // namespace

std::string variant_to_text(const Value& variant, const TimeZone& zone) {
    const Value text = from_variant(variant, TypeKind::String, zone, false);
    return text.is_null() ? "null" : text.as_string();
}

Value to_variant(const Value& value, const Type& type) {
    VariantBuilder builder;
    return builder.finish(encode_variant(builder, value, type));
}

Value from_variant(const Value& variant, const Type& to, const TimeZone& zone, bool fail_on_error) {
    return Decoder{zone, fail_on_error}.decode(VariantView(variant), to);
}

}  // namespace lochan::functions
