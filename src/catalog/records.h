#pragma once

#include <string>

#include "catalog/catalog.h"

/// The JSON files in which a lake keeps what no table format does. `path` is for error messages.
namespace lochan::catalog {

/// Raised when a release writes what an earlier one would misread.
inline constexpr int kRecordVersion = 1;

std::string encode_entry(const Entry& entry);
Entry decode_entry(std::string_view text, const std::string& path);

std::string encode_schema(const SchemaInfo& info);
SchemaInfo decode_schema(std::string_view text, const std::string& path);

}  // namespace lochan::catalog
