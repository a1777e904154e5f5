#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.h"
#include "base/types.h"
#include "base/value.h"
#include "functions/time_zone.h"

/// What the web page shows of a lake, as JSON. The shapes are declared for the page in web/src/api/types.ts.
namespace lochan::explore {

using Json = nlohmann::json;

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

/// Each column's name, type, comment, and the family of its type, by which the page aligns and charts it.
Json columns_json(const Schema& schema);

/// A value as text, since JSON's numbers would round it; a very long one is cut.
Json cell_json(const Value& value, const Type& type, const functions::TimeZone& zone);
Json rows_json(const std::vector<Row>& rows, const Schema& schema, const functions::TimeZone& zone);

Json error_json(const std::exception& error);

/// Bytes that are not UTF-8, as in a file's name, become U+FFFD.
std::string dump(const Json& json);

}  // namespace lochan::explore
