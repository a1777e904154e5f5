#pragma once

#include "connect/message.h"
#include "plan/expr.h"

// Spark Connect's DataType and Literal messages.
namespace lochan::connect {

Type read_type(const Message& data_type);
void write_type(const Builder& data_type, const Type& type);

plan::Literal read_literal(const Message& literal);
void write_literal(const Builder& literal, const Value& value, const Type& type);

/// A schema as the client sends it in text: Spark's JSON, or DDL.
Type parse_json_or_ddl(std::string_view text);
Schema parse_json_or_ddl_schema(std::string_view text);

/// Column metadata, from and to one JSON object.
Properties read_metadata(std::string_view json);
std::string metadata_json(const Properties& metadata);

}  // namespace lochan::connect
