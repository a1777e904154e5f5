#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>
#include <vector>

/// As much of Apache Avro as manifests need.
namespace lochan::iceberg::avro {

/// Bytes that are not what they claim to be. The caller knows the file, and reports it.
struct Malformed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

enum class Kind : uint8_t { Null, Boolean, Int, Long, Float, Double, Bytes, Fixed, Enum, Record, Array, Map, Union };

struct Node {
    Kind kind = Kind::Null;
    /// Of a Fixed.
    size_t size = 0;
    /// Iceberg's id, if this is a field of a record.
    int32_t field_id = -1;
    /// A record's fields, an array's items, a map's values, a union's branches.
    std::vector<Node> children;
};

Node parse_schema(const nlohmann::json& schema);

}  // namespace lochan::iceberg::avro
