#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"
#include "base/value.h"

/// Parquet's binary encoding of variants.
namespace lochan {

/// A value inside a variant. It points into the bytes that it was made from, and fails with MALFORMED_VARIANT wherever
/// it finds them damaged.
class VariantView {
public:
    enum class Kind : uint8_t { Null, Scalar, Uuid, Array, Object };

    VariantView(std::string_view value, std::string_view metadata);
    explicit VariantView(const Value& variant);

    Kind kind() const;

    /// A scalar as Spark reads it: integers are BIGINT, and decimals have no trailing zeros. A UUID is a string.
    std::pair<Value, Type> scalar() const;

    /// The elements of an array, or the fields of an object in the order of their names.
    size_t size() const;
    VariantView child(size_t index) const;
    std::string_view key(size_t index) const;
    std::optional<VariantView> field(std::string_view name) const;

    /// The encoding of this value alone.
    std::string_view bytes() const;
    Value to_value() const;

private:
    struct Layout;
    Layout layout() const;

    std::string_view value_;
    std::string_view metadata_;
    int depth_ = 0;
};

/// Encodes values from the inside out, and gathers the names of their fields.
class VariantBuilder {
public:
    using Fields = std::map<std::string, std::string, std::less<>>;

    /// NULL gives the variant null.
    static std::string scalar(const Value& value, const Type& type);
    static std::string array(const std::vector<std::string>& elements);
    std::string object(const Fields& fields);
    /// A value of another variant.
    std::string copy(const VariantView& view);

    /// The variant whose outermost value is `value`.
    Value finish(std::string value) const;

private:
    std::map<std::string, size_t, std::less<>> ids_;
};

/// Deeper variants are rejected, which bounds recursion.
inline constexpr int kMaxVariantDepth = 1000;

}  // namespace lochan
