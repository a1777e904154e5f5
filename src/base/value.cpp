#include "base/value.h"

#include <algorithm>
#include <cmath>

#include "base/overloaded.h"

namespace lochan {
namespace {

std::weak_ordering compare_doubles(double a, double b) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
    return std::weak_order(a, b);
}

}  // namespace

Value Value::list(List items) {
    Value value;
    value.data_ = std::move(items);
    return value;
}

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

std::weak_ordering Value::operator<=>(const Value& other) const {
    if (data_.index() != other.data_.index()) return data_.index() <=> other.data_.index();
    const Overloaded compare{
        [&](double number) { return compare_doubles(number, other.as_double()); },
        [&](const List& list) {
            return std::lexicographical_compare_three_way(list.begin(), list.end(), other.items().begin(),
                                                          other.items().end());
        },
        [&]<class T>(const T& mine) -> std::weak_ordering { return mine <=> std::get<T>(other.data_); },
    };
    return std::visit(compare, data_);
}

bool Value::operator==(const Value& other) const { return std::is_eq(*this <=> other); }

}  // namespace lochan
