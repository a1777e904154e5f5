#include "catalog/records.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/type_json.h"

namespace lochan::catalog {
namespace {

using Json = nlohmann::json;

// In the order of Kind.
constexpr std::array<std::string_view, 5> kKindNames = {"table", "files", "view", "function", "volume"};

template <class Map>
void put_map(Json& record, const char* key, const Map& map) {
    for (const auto& [name, value] : map) record[key][name] = value;
}

template <class Map>
Map get_map(const Json& record, const char* key) {
    Map map;
    if (record.contains(key)) {
        for (const auto& [name, value] : record.at(key).items()) map[name] = value.template get<std::string>();
    }
    return map;
}

template <class Container>
void put_unless_empty(Json& record, const char* key, const Container& value) {
    if (!value.empty()) record[key] = value;
}

std::optional<std::string> get_comment(const Json& record) {
    return record.contains("comment") ? std::optional(record.at("comment").get<std::string>()) : std::nullopt;
}

std::string print(Json record) {
    record["formatVersion"] = kRecordVersion;
    return record.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

[[noreturn]] void fail_corrupt(const std::string& path, std::string_view reason) {
    fail("CORRUPT_CATALOG_FILE", "The catalog file {} cannot be read: {}. Restore it from a backup, or delete it.",
         path, reason);
}

template <class Read>
auto parse(std::string_view text, const std::string& path, Read read) {
    try {
        const Json record = Json::parse(text);
        if (const int version = record.at("formatVersion").get<int>(); version > kRecordVersion) {
            fail("UNSUPPORTED_CATALOG_VERSION",
                 "The catalog file {} has format version {}, and this Lochan reads up to {}. Upgrade Lochan.", path,
                 version, kRecordVersion);
        }
        return read(record);
    } catch (const Json::exception& error) {
        fail_corrupt(path, error.what());
    }
}

}  // namespace

std::string encode_entry(const Entry& entry) {
    Json record = {{"kind", kKindNames.at(static_cast<size_t>(entry.kind))}};
    put_unless_empty(record, "format", entry.format);
    // The catalog's own folders go unrecorded, so that a lake can be moved.
    if (entry.external) record["location"] = entry.location;
    if (!entry.schema.empty()) record["schema"] = Json::parse(type_to_json(Type::structure(entry.schema)));
    put_unless_empty(record, "partitionColumns", entry.partition_columns);
    put_map(record, "options", entry.options);
    put_map(record, "properties", entry.properties);
    if (entry.comment) record["comment"] = *entry.comment;
    put_unless_empty(record, "text", entry.text);
    put_unless_empty(record, "scope", entry.scope);
    put_map(record, "settings", entry.settings);
    put_unless_empty(record, "queryColumns", entry.query_columns);
    return print(std::move(record));
}

Entry decode_entry(std::string_view text, const std::string& path) {
    return parse(text, path, [&](const Json& record) {
        const auto* kind = std::ranges::find(kKindNames, record.at("kind").get<std::string>());
        if (kind == kKindNames.end()) fail_corrupt(path, "its kind is unknown");
        Entry entry;
        entry.kind = static_cast<Kind>(kind - kKindNames.begin());
        entry.format = record.value("format", "");
        entry.location = record.value("location", "");
        entry.external = !entry.location.empty();
        if (record.contains("schema")) entry.schema = type_from_json(record.at("schema").dump()).children();
        entry.partition_columns = record.value("partitionColumns", Name());
        entry.options = get_map<Options>(record, "options");
        entry.properties = get_map<Properties>(record, "properties");
        entry.comment = get_comment(record);
        entry.text = record.value("text", "");
        entry.scope = record.value("scope", Name());
        entry.settings = get_map<Properties>(record, "settings");
        entry.query_columns = record.value("queryColumns", Name());
        return entry;
    });
}

std::string encode_schema(const SchemaInfo& info) {
    Json record = Json::object();
    put_unless_empty(record, "location", info.location);
    if (info.comment) record["comment"] = *info.comment;
    put_map(record, "properties", info.properties);
    return print(std::move(record));
}

SchemaInfo decode_schema(std::string_view text, const std::string& path) {
    return parse(text, path, [](const Json& record) {
        return SchemaInfo{record.value("location", ""), get_comment(record), get_map<Properties>(record, "properties")};
    });
}

}  // namespace lochan::catalog
