#pragma once

#include <map>
#include <memory>
#include <optional>

#include "json/spark_options.h"

namespace lochan::json {

/// Spark's inferred type for all the values seen at one place in some documents.
class Shape {
public:
    void add(const Node& node, const SparkOptions& options);
    void merge(Shape other);
    /// Makes it an object that has a string of this name.
    void add_string_field(const std::string& name);

    /// With fields in order of name, STRING for what was always null, and no objects that were always empty. Nothing if
    /// that leaves nothing.
    std::optional<Type> type(const SparkOptions& options) const;

private:
    /// False if the type is not `kind` afterwards.
    bool become(TypeKind kind);
    void widen(const Type& scalar);
    Shape& child(std::string_view name);

    /// For an array or an object only its kind counts.
    TypeKind kind_ = TypeKind::Null;
    Type scalar_;
    /// An object's fields, or an array's element under the empty name.
    std::map<std::string, std::unique_ptr<Shape>, std::less<>> children_;
};

}  // namespace lochan::json
