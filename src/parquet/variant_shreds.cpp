#include "parquet/variant_shreds.h"

#include "base/error.h"
#include "base/variant_encoding.h"

namespace lochan::parquet {
namespace {

class Unshredder {
public:
    Value assemble(const Value& whole, const Type& type) {
        const auto metadata = find_field(type.children(), "metadata");
        if (!metadata || whole.items()[*metadata].is_null())
            fail("MALFORMED_VARIANT", "A shredded VARIANT has no metadata.");
        metadata_ = whole.items()[*metadata].as_string();
        return builder_.finish(encode_or_null(whole, type));
    }

private:
    /// `pair` is a struct of `value` and `typed_value`, either of which may be left out. Nothing if both are NULL.
    std::optional<std::string> encode(const Value& pair, const Type& type) {
        if (pair.is_null()) return std::nullopt;
        if (!type.is(TypeKind::Struct))
            fail("MALFORMED_VARIANT", "A shredded VARIANT has a bare {} for a part.", type.to_sql());
        std::optional<VariantView> rest;
        if (const auto untyped = find_field(type.children(), "value"); untyped && !pair.items()[*untyped].is_null()) {
            rest.emplace(pair.items()[*untyped].as_string(), metadata_);
        }
        const auto typed = find_field(type.children(), "typed_value");
        if (!typed || pair.items()[*typed].is_null()) return rest ? std::optional(builder_.copy(*rest)) : std::nullopt;

        const Value& value = pair.items()[*typed];
        const Type& value_type = type.children()[*typed].type;
        if (value_type.is(TypeKind::Struct)) return encode_object(value, value_type.children(), rest);
        if (!value_type.is(TypeKind::Array)) return VariantBuilder::scalar(value, value_type);
        std::vector<std::string> elements;
        for (const Value& element : value.items()) elements.push_back(encode_or_null(element, value_type.element()));
        return VariantBuilder::array(elements);
    }

    std::string encode_or_null(const Value& pair, const Type& type) {
        return encode(pair, type).value_or(VariantBuilder::scalar({}, TypeKind::Null));
    }

    /// `rest` holds the fields that have no column of their own.
    std::string encode_object(const Value& shredded, const Schema& columns, const std::optional<VariantView>& rest) {
        if (rest && rest->kind() != VariantView::Kind::Object)
            fail("MALFORMED_VARIANT", "A shredded object is also another value.");
        VariantBuilder::Fields fields;
        for (size_t i = 0; i < columns.size(); ++i) {
            if (auto bytes = encode(shredded.items()[i], columns[i].type))
                fields.emplace(columns[i].name, std::move(*bytes));
        }
        for (size_t i = 0; rest && i < rest->size(); ++i) fields.emplace(rest->key(i), builder_.copy(rest->child(i)));
        return builder_.object(fields);
    }

    VariantBuilder builder_;
    std::string_view metadata_;
};

}  // namespace

std::shared_ptr<const engine::Kernel> unshredding_kernel(const Type& stored) {
    const auto assemble = [stored](std::span<const Value> parts) { return Unshredder().assemble(parts[0], stored); };
    return std::make_shared<const engine::Kernel>(
        engine::Kernel{{stored}, TypeKind::Variant, engine::for_each_row(assemble)});
}

}  // namespace lochan::parquet
