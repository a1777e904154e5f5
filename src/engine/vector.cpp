#include "base/error.h"
#include "engine/chunk.h"
#include "engine/logical_type.h"

namespace lochan::engine {
namespace {

duckdb_vector as_vector(void* handle) { return static_cast<duckdb_vector>(handle); }

/// The bytes of one value of a type that is stored as a whole number.
size_t integer_width(const Type& type) {
    switch (type.kind()) {
        case TypeKind::Boolean:
        case TypeKind::Byte: return 1;
        case TypeKind::Short: return 2;
        case TypeKind::Null:
        case TypeKind::Int:
        case TypeKind::Date:
        case TypeKind::YearMonthInterval: return 4;
        case TypeKind::Decimal:
            if (type.precision() <= 9) return type.precision() <= 4 ? 2 : 4;
            return type.precision() <= 18 ? 8 : 16;
        default: return 8;
    }
}

const Schema& children_of(const Type& type) {
    return type.is(TypeKind::Variant) ? variant_storage().children() : type.children();
}

const Type& hidden_field() {
    static const Type type = TypeKind::Int;
    return type;
}

}  // namespace

Vector::Vector(void* handle, const Type& type)
    : handle_(handle),
      type_(&type),
      data_(duckdb_vector_get_data(as_vector(handle))),
      validity_(duckdb_vector_get_validity(as_vector(handle))) {}

int64_t Vector::integer(size_t row) const {
    switch (integer_width(*type_)) {
        case 1: return data<int8_t>()[row];
        case 2: return data<int16_t>()[row];
        case 4: return data<int32_t>()[row];
        case 8: return data<int64_t>()[row];
        default: return static_cast<int64_t>(decimal(row));
    }
}

Int128 Vector::decimal(size_t row) const {
    if (integer_width(*type_) != sizeof(Int128)) return integer(row);
    Int128 unscaled = 0;
    std::memcpy(&unscaled, data<char>() + row * sizeof(Int128), sizeof(Int128));
    return unscaled;
}

Value Vector::get(size_t row) const {
    if (is_null(row)) return {};
    Value::List items;
    switch (type_->kind()) {
        case TypeKind::Null: return {};
        case TypeKind::Boolean: return data<bool>()[row];
        case TypeKind::Decimal: return decimal(row);
        case TypeKind::Float: return double{data<float>()[row]};
        case TypeKind::Double: return data<double>()[row];
        case TypeKind::String:
        case TypeKind::Binary: return string(row);
        case TypeKind::CalendarInterval: return data<CalendarInterval>()[row];
        case TypeKind::Array: {
            const auto [offset, length] = data<ListSlot>()[row];
            const Vector elements = child(0);
            items.reserve(length);
            for (size_t i = offset; i < offset + length; ++i) items.push_back(elements.get(i));
            return Value::list(std::move(items));
        }
        case TypeKind::Map: {
            const auto [offset, length] = data<ListSlot>()[row];
            const Vector keys = child(0);
            const Vector values = child(1);
            for (size_t i = offset; i < offset + length; ++i)
                items.push_back(Value::list({keys.get(i), values.get(i)}));
            return Value::list(std::move(items));
        }
        case TypeKind::Struct:
        case TypeKind::Variant:
            for (size_t i = 0; i < children_of(*type_).size(); ++i) items.push_back(child(i).get(row));
            return Value::list(std::move(items));
        default: return integer(row);
    }
}

Vector Vector::child(size_t index) const {
    const Schema& children = children_of(*type_);
    const Type& type = children.empty() ? hidden_field() : children.at(index).type;
    if (type_->is(TypeKind::Array)) return {duckdb_list_vector_get_child(as_vector(handle_)), type};
    duckdb_vector parent =
        type_->is(TypeKind::Map) ? duckdb_list_vector_get_child(as_vector(handle_)) : as_vector(handle_);
    return {duckdb_struct_vector_get_child(parent, index), type};
}

void Vector::set_null(size_t row) {
    if (validity_ == nullptr) {
        duckdb_vector_ensure_validity_writable(as_vector(handle_));
        validity_ = duckdb_vector_get_validity(as_vector(handle_));
    }
    validity_[row / 64] &= ~(uint64_t{1} << (row % 64));
    if (type_->is(TypeKind::Struct) || type_->is(TypeKind::Variant)) {
        // The engine reads a field without looking at its struct.
        for (size_t i = 0; i < std::max<size_t>(children_of(*type_).size(), 1); ++i) child(i).set_null(row);
    } else if (type_->is_nested()) {
        data<ListSlot>()[row] = {};
    }
}

void Vector::set_string(size_t row, std::string_view bytes) {
    if (bytes.size() <= StringSlot::kInPlace) return data<StringSlot>()[row].refer_to(bytes);
    duckdb_unsafe_vector_assign_string_element_len(as_vector(handle_), row, bytes.data(), bytes.size());
}

void Vector::set_integer(size_t row, int64_t value) {
    switch (integer_width(*type_)) {
        case 1: data<int8_t>()[row] = static_cast<int8_t>(value); break;
        case 2: data<int16_t>()[row] = static_cast<int16_t>(value); break;
        case 4: data<int32_t>()[row] = static_cast<int32_t>(value); break;
        case 8: data<int64_t>()[row] = value; break;
        default: set_decimal(row, value);
    }
}

void Vector::set_decimal(size_t row, Int128 unscaled) {
    if (integer_width(*type_) != sizeof(Int128)) return set_integer(row, static_cast<int64_t>(unscaled));
    std::memcpy(data<char>() + row * sizeof(Int128), &unscaled, sizeof(Int128));
}

void Vector::set(size_t row, const Value& value) {
    if (value.is_null()) return set_null(row);
    switch (type_->kind()) {
        case TypeKind::Null: return set_null(row);
        case TypeKind::Boolean: data<bool>()[row] = value.as_bool(); return;
        case TypeKind::Decimal: return set_decimal(row, value.as_decimal());
        case TypeKind::Float: data<float>()[row] = static_cast<float>(value.as_double()); return;
        case TypeKind::Double: data<double>()[row] = value.as_double(); return;
        case TypeKind::String:
            return is_valid_utf8(value.as_string()) ? set_string(row, value.as_string())
                                                    : set_string(row, repair_utf8(value.as_string()));
        case TypeKind::Binary: return set_string(row, value.as_string());
        case TypeKind::CalendarInterval: data<CalendarInterval>()[row] = value.as_interval(); return;
        case TypeKind::Array: {
            size_t next = begin_list(row, value.items().size());
            Vector elements = child(0);
            for (const Value& item : value.items()) elements.set(next++, item);
            return;
        }
        case TypeKind::Map: {
            size_t next = begin_list(row, value.items().size());
            Vector keys = child(0);
            Vector values = child(1);
            for (const Value& entry : value.items()) {
                keys.set(next, entry.items().at(0));
                values.set(next++, entry.items().at(1));
            }
            return;
        }
        case TypeKind::Struct:
        case TypeKind::Variant:
            ensure(value.items().size() == children_of(*type_).size(), "a struct value has a value for each field");
            if (value.items().empty()) child(0).set_integer(row, 0);
            for (size_t i = 0; i < value.items().size(); ++i) child(i).set(row, value.items()[i]);
            return;
        default: return set_integer(row, value.as_int());
    }
}

void Vector::replace(size_t row, const Value& value) {
    if (validity_ != nullptr) validity_[row / 64] |= uint64_t{1} << (row % 64);
    set(row, value);
}

size_t Vector::begin_list(size_t row, size_t length) {
    const size_t offset = duckdb_list_vector_get_size(as_vector(handle_));
    duckdb_list_vector_reserve(as_vector(handle_), offset + length);
    duckdb_list_vector_set_size(as_vector(handle_), offset + length);
    data<ListSlot>()[row] = {offset, length};
    return offset;
}

}  // namespace lochan::engine
