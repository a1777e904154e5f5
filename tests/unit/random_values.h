#pragma once

#include <cmath>
#include <limits>
#include <random>
#include <set>

#include "base/types.h"
#include "base/value.h"

namespace lochan::testing {

/// Seeded types and awkward values, for property tests.
class RandomValues {
public:
    explicit RandomValues(uint64_t seed) : random_(seed) {}

    size_t below(size_t limit) { return random_() % limit; }

    Type type(int depth = 3) {
        using enum TypeKind;
        switch (depth == 0 ? 9 : below(10)) {
            case 0: return Type::array(type(depth - 1));
            case 1: return Type::map(pick<Type>({String, Int}), type(depth - 1));
            case 2: return Type::structure(schema(1 + below(3), depth - 1));
            default:
                return pick<Type>({Boolean, Byte, Short, Int, Long, Float, Double, String, Binary, Date, Timestamp,
                                   TimestampNtz, Type::decimal(3, 1), Type::decimal(9, 0), Type::decimal(18, 18),
                                   Type::decimal(20, 2), Type::decimal(38, 10)});
        }
    }

    Schema schema(size_t columns, int depth = 3) {
        Schema fields;
        for (size_t i = 0; i < columns; ++i) fields.push_back({fmt("a {}", i), type(depth)});
        return fields;
    }

    Value value(const Type& type) { return below(6) == 0 ? Value() : present(type); }

    std::vector<Row> rows(const Schema& schema, size_t count) {
        std::vector<Row> rows(count);
        for (Row& row : rows) {
            for (const Field& field : schema) row.push_back(value(field.type));
        }
        return rows;
    }

private:
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    template <class T>
    Value integer() {
        using Limits = std::numeric_limits<T>;
        return int64_t{pick<T>({0, Limits::min(), Limits::max(), static_cast<T>(random_())})};
    }

    Value present(const Type& type) {
        Value::List items;
        switch (type.kind()) {
            case TypeKind::Boolean: return below(2) == 0;
            case TypeKind::Byte: return integer<int8_t>();
            case TypeKind::Short:
            case TypeKind::Date: return integer<int16_t>();
            case TypeKind::Int: return integer<int32_t>();
            case TypeKind::Long: return integer<int64_t>();
            case TypeKind::Float:
            case TypeKind::Double: return pick<double>({NAN, INFINITY, -0.0, 0.1F, static_cast<double>(below(9999))});
            case TypeKind::Decimal: {
                Int128 unscaled = 0;
                for (size_t digits = below(type.precision() + 1); digits > 0; --digits)
                    unscaled = unscaled * 10 + below(10);
                return below(2) == 0 ? unscaled : -unscaled;
            }
            case TypeKind::String:
            case TypeKind::Binary:
                return pick<std::string>({"", "it's \\ \"", "naïve\u00a0😀", std::string("a\0b", 3),
                                          std::string(below(40), 'x'), std::to_string(random_())});
            case TypeKind::Array:
                for (size_t i = below(4); i > 0; --i) items.push_back(value(type.element()));
                return Value::list(std::move(items));
            case TypeKind::Map: {
                std::set<Value> keys;
                for (size_t i = below(4); i > 0; --i) keys.insert(present(type.key()));
                for (const Value& key : keys) items.push_back(Value::list({key, value(type.value())}));
                return Value::list(std::move(items));
            }
            case TypeKind::Struct: return Value::list(rows(type.children(), 1)[0]);
            default: return static_cast<int64_t>(random_()) / 1024;
        }
    }

    std::mt19937_64 random_;
};

}  // namespace lochan::testing
