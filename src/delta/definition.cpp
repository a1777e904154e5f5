#include "delta/definition.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "delta/features.h"
#include "delta/properties.h"

namespace lochan::delta {
namespace {

using Json = nlohmann::json;

std::optional<Name> logical_name(const Schema& schema, const Json& physical_name) {
    Name name;
    const Schema* fields = &schema;
    for (const Json& part : physical_name.is_array() ? physical_name : Json::array({physical_name})) {
        const auto position = part.is_string() ? find_stored_field(*fields, part.get<std::string>()) : std::nullopt;
        if (!position) return std::nullopt;
        name.push_back((*fields)[*position].name);
        fields = &(*fields)[*position].type.children();
    }
    return name;
}

std::vector<Name> clustering_columns(const Schema& schema, const std::string& configuration) {
    const Json json = Json::parse(configuration, nullptr, false);
    std::vector<Name> names;
    if (!json.contains("clusteringColumns")) return names;
    for (const Json& column : json["clusteringColumns"]) {
        if (auto name = logical_name(schema, column)) names.push_back(std::move(*name));
    }
    return names;
}

}  // namespace

Definition::Definition(Protocol protocol, MetadataAction action, std::optional<std::string> clustering)
    : protocol(std::move(protocol)),
      action(std::move(action)),
      clustering(std::move(clustering)),
      mapping(this->protocol.reader_version >= 2 ? mapping_of(this->action.configuration) : Mapping::None) {
    metadata.schema = schema_from_json(this->action.schema_json, mapping);
    metadata.comment = this->action.description;
    for (const auto& [key, value] : this->action.configuration) {
        if (ascii_lower(key).starts_with(property::kConstraintPrefix)) {
            metadata.constraints[key.substr(property::kConstraintPrefix.size())] = value;
        } else {
            metadata.properties[key] = value;
        }
    }
    for (const std::string& name : this->action.partition_columns) {
        const auto position = find_field(metadata.schema, name);
        if (!position) {
            fail("DELTA_PARTITION_COLUMN_NOT_FOUND", "The table's log partitions it by {}, which is not in its schema.",
                 quote_name(name));
        }
        partition_columns.push_back(*position);
        const std::string& declared = metadata.schema[*position].name;
        metadata.partitioning.push_back({.source = {declared}, .name = declared});
    }
    if (this->clustering) metadata.clustering = clustering_columns(metadata.schema, *this->clustering);
}

bool Definition::is_active(std::string_view feature, std::string_view property) const {
    return is_on(properties(), property) && has_feature(protocol, feature);
}

bool Definition::has_change_feed() const { return is_on(properties(), property::kChangeFeed); }

bool Definition::tracks_rows() const { return is_active("rowTracking", property::kRowTracking); }

std::optional<int64_t> Definition::timestamps_since() const {
    if (!is_active("inCommitTimestamp", property::kTimestamps)) return std::nullopt;
    return lookup_int(properties(), property::kTimestampsSinceVersion, 0);
}

Schema Definition::scanned_columns(std::span<const size_t> positions) const {
    Schema columns;
    for (const size_t position : positions) columns.push_back(schema()[position]);
    if (mapping != Mapping::ByName) return columns;
    return transform_fields(std::move(columns), [](Field& field) { field.id.reset(); });
}

bool Definition::same_partitioning(const Definition& other) const {
    return std::ranges::equal(partition_columns, other.partition_columns, [&](size_t mine, size_t theirs) {
        return schema()[mine].physical_name == other.schema()[theirs].physical_name &&
               schema()[mine].type == other.schema()[theirs].type;
    });
}

std::string clustering_configuration(const table::Metadata& metadata) {
    Json columns = Json::array();
    for (const Name& name : metadata.clustering) {
        Json parts = Json::array();
        table::ColumnPath prefix;
        for (const size_t position : table::find_path(metadata.schema, name).value_or(table::ColumnPath())) {
            prefix.push_back(position);
            parts.push_back(table::field_at(metadata.schema, prefix).stored_name());
        }
        columns.push_back(std::move(parts));
    }
    return Json{{"clusteringColumns", columns}, {"domainName", kClusteringDomain}}.dump();
}

}  // namespace lochan::delta
