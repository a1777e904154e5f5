#include <algorithm>

#include "files/functions/arguments.h"
#include "json/convert.h"
#include "json/inference.h"
#include "json/path.h"
#include "json/writer.h"
#include "plan/build.h"

namespace lochan::files {
namespace {

using engine::Vector;
using functions::Call;
using json::Kind;
using json::Node;
using resolved::ExprPtr;
using Vectors = std::span<const Vector>;

/// What the functions without options accept.
constexpr json::Leniency kPathLeniency{.non_numbers = false, .control_characters = true};

/// A kernel that parses its first argument. `use` gets null for text that is malformed, or NULL.
engine::Kernel::Run for_each_document(std::function<Value(const Node* root, Vectors in, size_t row)> use) {
    return [use = std::move(use)](Vectors in, Vector& out, size_t rows) {
        json::Document document(kPathLeniency);
        for (size_t row = 0; row < rows; ++row) {
            out.set(row, use(in[0].is_null(row) ? nullptr : document.parse(in[0].string(row)), in, row));
        }
    };
}

class ValueParser {
public:
    ValueParser(Type type, json::SparkOptions options) : type_(std::move(type)), options_(std::move(options)) {
        if (type_.is(TypeKind::Struct))
            corrupt_ = records::find_corrupt_column(type_.children(), options_.corrupt_column);
    }

    void operator()(Vectors in, Vector& out, size_t rows) const {
        json::Document document(options_.leniency);
        for (size_t row = 0; row < rows; ++row) {
            out.set(row, in[0].is_null(row) ? Value() : parse(in[0].string(row), document));
        }
    }

private:
    Value parse(std::string_view text, json::Document& document) const {
        const Node* root = document.parse(text);
        if (root == nullptr && document.error().empty()) return {};
        json::Converter converter(options_);
        std::optional<Value> value;
        if (root == nullptr || (root->is(Kind::Null) && !type_.is(TypeKind::Variant))) {
            converter.fault = root == nullptr ? document.error() : "it is null";
        } else if (type_.is(TypeKind::Array) && type_.element().is(TypeKind::Struct) && root->is(Kind::Object)) {
            value = Value::list({*converter.convert(*root, type_.element())});
        } else {
            value = converter.convert(*root, type_);
        }
        if (!converter.fault.empty() && options_.mode == records::ParseMode::FailFast) {
            records::fail_malformed(text, converter.fault);
        }
        if (!type_.is(TypeKind::Struct) || (value && !corrupt_)) return std::move(value).value_or(Value());
        Value::List fields = value ? value->items() : Value::List(type_.children().size());
        if (corrupt_) fields[*corrupt_] = converter.fault.empty() ? Value() : Value(text);
        return Value::list(std::move(fields));
    }

    Type type_;
    json::SparkOptions options_;
    std::optional<size_t> corrupt_;
};

ExprPtr bind_from_json(Call& call) {
    const Type type = schema_argument(call, 1);
    const json::SparkOptions options(options_argument(call, 2), settings_of(call));
    call.coerce(0, TypeKind::String);
    json::require_readable(type);
    if (!type.is_nested() && !type.is(TypeKind::Variant)) {
        call.mismatch("INVALID_JSON_SCHEMA", "the schema must be a struct, an array, a map or VARIANT");
    }
    require_row_keeping_mode(call, options.mode);
    ExprPtr parsed = over_first_argument(call, ValueParser(type, options), type);
    if (type.is(TypeKind::Map)) call.display = "entries";
    return parsed;
}

ExprPtr bind_to_json(Call& call) {
    const auto writer = std::make_shared<const json::Writer>(Schema(), options_argument(call, 1), settings_of(call));
    if (!call.type(0).is_nested() && !call.type(0).is(TypeKind::Variant)) {
        call.mismatch("INVALID_JSON_SCHEMA", "it takes a struct, an array, a map or a variant");
    }
    const auto run = [writer](Vectors in, Vector& out, size_t rows) {
        std::string text;
        for (size_t row = 0; row < rows; ++row) {
            text.clear();
            writer->append(text, in[0], row);
            in[0].is_null(row) ? out.set_null(row) : out.set_string(row, text);
        }
    };
    return over_first_argument(call, run, TypeKind::String);
}

ExprPtr bind_schema_of_json(Call& call) {
    const json::SparkOptions options(options_argument(call, 1), settings_of(call));
    const std::string text = sample_argument(call);
    json::Document document(options.leniency);
    const Node* root = document.parse(text);
    if (!document.error().empty()) records::fail_malformed(text, document.error());
    json::Shape shape;
    if (root != nullptr) shape.add(*root, options);
    std::optional<Type> type = shape.type(options);
    if (!type && root != nullptr && root->is(Kind::Object)) type = Type::structure({});
    if (!type && root != nullptr && root->is(Kind::Array)) type = Type::array(Type::structure({}));
    return resolved::constant(type.value_or(TypeKind::String).to_sql(), TypeKind::String);
}

ExprPtr bind_get_json_object(Call& call) {
    call.coerce(0, TypeKind::String);
    call.coerce(1, TypeKind::String);
    const auto fixed = call.try_constant(1);
    const auto fixed_path = fixed && !fixed->is_null() ? json::Path::parse(fixed->as_string()) : std::nullopt;
    const auto extract = [fixed_path](const Node* root, Vectors in, size_t row) -> Value {
        if (root == nullptr || in[1].is_null(row)) return {};
        const auto row_path = fixed_path ? std::nullopt : json::Path::parse(in[1].string(row));
        const auto& path = fixed_path ? fixed_path : row_path;
        auto text = path ? path->extract(*root) : std::nullopt;
        return text ? Value(std::move(*text)) : Value();
    };
    return resolved::with_nullable(call.kernel(for_each_document(extract), TypeKind::String), true);
}

Value member_text(const Node& object, std::string_view name) {
    const Node* found = nullptr;
    for (const Node& member : object) {
        if (member.key == name && !member.is(Kind::Null)) found = &member;
    }
    if (found == nullptr) return {};
    if (found->is(Kind::String)) return found->text;
    return json::copied_text(*found);
}

ExprPtr bind_json_tuple(Call& call) {
    Schema columns;
    for (size_t i = 0; i < call.size(); ++i) {
        if (!call.type(i).is(TypeKind::String)) call.mismatch("NON_STRING_TYPE", "all its arguments must be strings");
        if (i != 0) columns.push_back({fmt("c{}", i - 1), TypeKind::String});
    }
    const auto pick = [](const Node* root, Vectors in, size_t row) {
        Value::List values(in.size() - 1);
        for (size_t i = 1; i < in.size() && root != nullptr && root->is(Kind::Object); ++i) {
            if (!in[i].is_null(row)) values[i - 1] = member_text(*root, in[i].string(row));
        }
        return Value::list({Value::list(std::move(values))});
    };
    return call.kernel(for_each_document(pick), Type::array(Type::structure(std::move(columns)), false));
}

ExprPtr bind_on_container(Call& call, Kind kind, Value (*summarize)(const Node&), Type result) {
    if (!call.type(0).is(TypeKind::String) && !call.type(0).is(TypeKind::Null)) call.unexpected_type(0, "STRING");
    call.coerce(0, TypeKind::String);
    const auto run = for_each_document([=](const Node* root, Vectors, size_t) {
        return root != nullptr && root->is(kind) ? summarize(*root) : Value();
    });
    return resolved::with_nullable(call.kernel(run, std::move(result)), true);
}

Value count_elements(const Node& array) {
    int64_t count = 0;
    for (auto element = array.begin(); element != array.end(); ++element) ++count;
    return count;
}

Value list_keys(const Node& object) {
    Value::List keys;
    for (const Node& member : object) keys.emplace_back(member.key);
    return Value::list(std::move(keys));
}

}  // namespace

functions::Family json_family() {
    return {
        "json",
        {
            {"from_json", "jsonStr, schema[, options]", "Reads JSON text into a struct, an array or a map.",
             R"(from_json('{"id": 7, "tags": ["new"]}', 'id INT, tags ARRAY<STRING>'))", bind_from_json},
            {"get_json_object", "json_txt, path", "The part of a JSON text that a path such as $.a[0] leads to.",
             R"(get_json_object('{"tags": ["new", "blue"]}', '$.tags[1]'))", bind_get_json_object},
            {"json_array_length", "jsonArray", "The number of elements of a JSON array; NULL for any other text.",
             "json_array_length('[7, [8, 9]]')",
             [](Call& call) { return bind_on_container(call, Kind::Array, count_elements, TypeKind::Int); }},
            {"json_object_keys", "json_object", "The names in a JSON object; NULL for any other text.",
             R"(json_object_keys('{"id": 7, "item": "pen"}'))",
             [](Call& call) {
                 return bind_on_container(call, Kind::Object, list_keys, Type::array(TypeKind::String));
             }},
            {"json_tuple", "jsonStr, p1, ...", "One row with the named members of a JSON object, as text.",
             R"(json_tuple('{"id": 7, "item": "pen"}', 'item', 'id'))", bind_json_tuple, functions::Kind::Generator},
            {"schema_of_json", "json[, options]", "The type inferred for a constant JSON text.",
             R"(schema_of_json('{"id": 7, "tags": ["new"]}'))", bind_schema_of_json},
            {"to_json", "expr[, options]", "Writes a struct, an array, a map or a variant as JSON text.",
             "to_json(named_struct('id', 7, 'tags', array('new')))", bind_to_json},
        }};
}

}  // namespace lochan::files
