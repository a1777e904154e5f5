#pragma once

#include <string>
#include <string_view>

#include "base/types.h"

namespace lochan {

/// Spark's JSON form of a type (`DataType.json`), as Delta logs, the catalog and PySpark hold it.
/// It carries a struct field's name, nullability and metadata, and not its id or physical name.
std::string type_to_json(const Type& type);
Type type_from_json(std::string_view json);

/// A text value of column metadata, such as the comment, as and from the JSON that `Field::metadata` holds.
void set_metadata_text(Field& field, std::string_view key, std::string_view text);
std::optional<std::string> metadata_text(const Field& field, std::string_view key);

}  // namespace lochan
