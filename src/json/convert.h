#pragma once

#include <optional>
#include <string>

#include "base/value.h"
#include "json/spark_options.h"

namespace lochan::json {

/// Turns parsed JSON into values of Spark's types. One thread uses it at a time.
class Converter {
public:
    explicit Converter(const SparkOptions& options) : options_(options) {}

    /// Nothing if the node does not fit the type. A struct always fits an object, with NULL for the fields that do not.
    /// Either kind of misfit sets `fault`, unless that is set already.
    std::optional<Value> convert(const Node& node, const Type& type);

    std::string fault;

private:
    std::optional<Value> to_scalar(const Node& node, const Type& type) const;
    std::optional<Value> to_floating(const Node& node, const Type& type) const;
    std::optional<Value> to_array(const Node& node, const Type& type);
    std::optional<Value> to_map(const Node& node, const Type& type);
    Value to_struct(const Node& node, const Schema& fields);

    const SparkOptions& options_;
};

/// Fails for a type that JSON cannot be read as.
void require_readable(const Type& type);

/// The position of the field with exactly this name. `hint` is tried first, and is left at the next field.
std::optional<size_t> find_member(const Schema& fields, std::string_view name, size_t& hint);

/// The value of a number, NaN and the infinities included.
double to_double(std::string_view number);

}  // namespace lochan::json
