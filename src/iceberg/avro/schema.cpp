#include "iceberg/avro/schema.h"

#include <map>
#include <nlohmann/json.hpp>

namespace lochan::iceberg::avro {
namespace {

using nlohmann::json;

class SchemaParser {
public:
    Node parse(const json& schema, int depth = 0) {
        if (depth > kMaxDepth) throw Malformed("its schema is nested too deeply");
        count(1);
        if (schema.is_string()) return by_name(schema.get<std::string>());
        if (schema.is_array()) {
            Node node{Kind::Union};
            for (const json& branch : schema) node.children.push_back(parse(branch, depth + 1));
            return node;
        }
        const json& type = schema.at("type");
        if (type == "array") return {.kind = Kind::Array, .children = {parse(schema.at("items"), depth + 1)}};
        if (type == "map") return {.kind = Kind::Map, .children = {parse(schema.at("values"), depth + 1)}};
        if (type == "fixed") return define(schema, {Kind::Fixed, schema.at("size").get<size_t>()}, 1);
        if (type == "enum") return define(schema, {Kind::Enum}, 1);
        if (type != "record") return parse(type, depth + 1);
        const size_t before = nodes_;
        Node record{Kind::Record};
        for (const json& field : schema.at("fields")) {
            record.children.push_back(parse(field.at("type"), depth + 1));
            record.children.back().field_id = field.value("field-id", -1);
        }
        return define(schema, std::move(record), nodes_ - before);
    }

private:
    static constexpr int kMaxDepth = 64;
    static constexpr size_t kMaxNodes = 10'000;

    static std::string without_namespace(const std::string& name) { return name.substr(name.rfind('.') + 1); }

    /// A named type is copied at each use, so a short schema could stand for a huge tree.
    void count(size_t nodes) {
        nodes_ += nodes;
        if (nodes_ > kMaxNodes) throw Malformed("its schema is too large");
    }

    Node define(const json& schema, Node node, size_t size) {
        named_[without_namespace(schema.at("name").get<std::string>())] = {node, size};
        return node;
    }

    Node by_name(const std::string& name) {
        static const std::map<std::string, Kind> kPrimitives{
            {"null", Kind::Null},   {"boolean", Kind::Boolean}, {"int", Kind::Int},     {"long", Kind::Long},
            {"float", Kind::Float}, {"double", Kind::Double},   {"bytes", Kind::Bytes}, {"string", Kind::Bytes}};
        if (const auto primitive = kPrimitives.find(name); primitive != kPrimitives.end()) return {primitive->second};
        const auto found = named_.find(without_namespace(name));
        if (found == named_.end()) throw Malformed("its schema uses the undefined type " + name);
        count(found->second.second);
        return found->second.first;
    }

    std::map<std::string, std::pair<Node, size_t>> named_;
    size_t nodes_ = 0;
};

}  // namespace

Node parse_schema(const json& schema) { return SchemaParser().parse(schema); }

}  // namespace lochan::iceberg::avro
