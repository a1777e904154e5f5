#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/value.h"
#include "table/metadata.h"

namespace lochan::iceberg {

/// One of a table's schemas. Every field, at any depth, has an id; a comment and a default are in its metadata too.
struct Columns {
    int32_t id = 0;
    Schema fields;
    std::vector<int32_t> identifier_ids;

    /// By field id, Iceberg's name for each type that Spark's type does not tell: "uuid", "fixed[5]", "timestamp_ns".
    std::map<int32_t, std::string> special_types;
    /// By field id: the value in rows older than the field, and the value for writers that give none.
    std::map<int32_t, Value> initial_defaults;
    std::map<int32_t, Value> write_defaults;

    /// Through structs only.
    std::optional<table::ColumnPath> path_of(int32_t field_id) const;
    /// One that `path_of` finds.
    const Field& field(int32_t field_id) const;
};

using ColumnsPtr = std::shared_ptr<const Columns>;

Columns parse_columns(const nlohmann::json& schema);
nlohmann::json to_json(const Columns& columns);

/// A field's id, which every field of Columns has.
int32_t id_of(const Field& field);

/// Calls `visit` for every field, each before those inside it.
void for_each_field(const Schema& fields, const std::function<void(const Field&)>& visit);

}  // namespace lochan::iceberg
