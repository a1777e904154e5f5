#include "delta/json_text.h"

#include <cmath>

#include "functions/calendar.h"
#include "functions/to_text.h"

namespace lochan::delta {
namespace {

void append_timestamp(std::string& out, int64_t micros, bool is_utc) {
    const int64_t millis = functions::floor_mod(micros, functions::kMicrosPerDay) / functions::kMicrosPerMilli;
    out += '"';
    functions::append_date(out, functions::floor_div(micros, functions::kMicrosPerDay));
    out += fmt("T{:02}:{:02}:{:02}.{:03}{}\"", millis / 3'600'000, millis / 60'000 % 60, millis / 1000 % 60,
               millis % 1000, is_utc ? "Z" : "");
}

void append_floating(std::string& out, double value, const Type& type) {
    if (!std::isfinite(value)) {
        out += "null";
    } else if (type.is(TypeKind::Float)) {
        functions::append_float(out, static_cast<float>(value));
    } else {
        functions::append_double(out, value);
    }
}

void append_member(std::string& out, std::string_view key, const Value& value, const Type& type) {
    if (out.back() != '{') out += ',';
    append_json_string(out, key);
    out += ':';
    append_json(out, value, type);
}

void append_nested(std::string& out, const Value::List& items, const Type& type) {
    out += type.is(TypeKind::Array) ? '[' : '{';
    for (size_t i = 0; i < items.size(); ++i) {
        if (type.is(TypeKind::Array)) {
            if (i > 0) out += ',';
            append_json(out, items[i], type.element());
        } else if (type.is(TypeKind::Map)) {
            append_member(out, items[i].items()[0].as_string(), items[i].items()[1], type.value());
        } else if (!items[i].is_null()) {
            append_member(out, type.children()[i].name, items[i], type.children()[i].type);
        }
    }
    out += type.is(TypeKind::Array) ? ']' : '}';
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    for (const char c : text) {
        if (static_cast<uint8_t>(c) < 0x20) {
            out += fmt("\\u{:04x}", int{c});
            continue;
        }
        if (c == '"' || c == '\\') out += '\\';
        out += c;
    }
    out += '"';
}

void append_json(std::string& out, const Value& value, const Type& type) {
    switch (value.is_null() ? TypeKind::Null : type.kind()) {
        case TypeKind::Boolean: out += value.as_bool() ? "true" : "false"; break;
        case TypeKind::Byte:
        case TypeKind::Short:
        case TypeKind::Int:
        case TypeKind::Long: functions::append_integer(out, value.as_int()); break;
        case TypeKind::Decimal: functions::append_decimal(out, value.as_decimal(), type.scale()); break;
        case TypeKind::Float:
        case TypeKind::Double: append_floating(out, value.as_double(), type); break;
        case TypeKind::String: append_json_string(out, value.as_string()); break;
        case TypeKind::Date: append_json_string(out, functions::to_text(value, type)); break;
        case TypeKind::Timestamp:
        case TypeKind::TimestampNtz: append_timestamp(out, value.as_int(), type.is(TypeKind::Timestamp)); break;
        case TypeKind::Array:
        case TypeKind::Map:
        case TypeKind::Struct: append_nested(out, value.items(), type); break;
        default: out += "null";
    }
}

}  // namespace lochan::delta
