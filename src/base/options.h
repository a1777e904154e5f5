#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace lochan {

/// A dotted name in its parts, such as {"sales", "orders"}.
using Name = std::vector<std::string>;

/// Table properties and column metadata, whose keys keep their case.
using Properties = std::map<std::string, std::string, std::less<>>;

/// Options of a reader or writer, whose keys ignore case.
using Options = std::map<std::string, std::string, LessIgnoreCase>;

/// The value of `key` in Properties or Options.
template <class Map>
std::optional<std::string> lookup(const Map& map, std::string_view key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
}

/// Read a setting's text; a bad value gets an error that names `key`.
bool parse_bool_option(std::string_view key, std::string_view value);
int64_t parse_int_option(std::string_view key, std::string_view value);

template <class Map>
bool lookup_bool(const Map& map, std::string_view key, bool otherwise) {
    const auto value = lookup(map, key);
    return value ? parse_bool_option(key, *value) : otherwise;
}

template <class Map>
int64_t lookup_int(const Map& map, std::string_view key, int64_t otherwise) {
    const auto value = lookup(map, key);
    return value ? parse_int_option(key, *value) : otherwise;
}

}  // namespace lochan
