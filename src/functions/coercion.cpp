#include "functions/coercion.h"

#include <algorithm>

#include "functions/cast_rules.h"

namespace lochan::functions {
namespace {

using Meet = std::optional<Type> (*)(const Type&, const Type&, bool ansi);

int whole_digits(const Type& decimal) { return decimal.precision() - decimal.scale(); }

bool is_atomic(const Type& type) {
    return !type.is_nested() && !type.is(TypeKind::Null) && !type.is(TypeKind::CalendarInterval);
}

/// Whether a cast on the way to a common type may give NULL for a value that is not.
bool may_give_null(const Type& from, const Type& to) {
    if (from == to || from.is(TypeKind::Null) || to.is(TypeKind::String)) return false;
    return from.is(TypeKind::String) ||
           (from.is(TypeKind::Decimal) && to.is(TypeKind::Decimal) && whole_digits(to) < whole_digits(from));
}

std::optional<Type> meet_children(const Type& a, const Type& b, bool ansi, Meet meet) {
    if (!a.is_nested() || a.kind() != b.kind() || a.children().size() != b.children().size()) return std::nullopt;
    Schema children;
    for (size_t i = 0; i < a.children().size(); ++i) {
        const Field& left = a.children()[i];
        const Field& right = b.children()[i];
        const auto type = meet(left.type, right.type, ansi);
        if (!type || (a.is(TypeKind::Struct) && !equals_ignore_case(left.name, right.name))) return std::nullopt;
        const bool gains_nulls = may_give_null(left.type, *type) || may_give_null(right.type, *type);
        if (a.is(TypeKind::Map) && i == 0 && gains_nulls) return std::nullopt;
        children.push_back({left.name, *type, left.nullable || right.nullable || gains_nulls});
    }
    return Type::nested(a.kind(), std::move(children));
}

std::optional<Type> wider_decimal(const Type& a, const Type& b) {
    if (!a.is_numeric() || !b.is_numeric()) return std::nullopt;
    if (a.is_floating() || b.is_floating()) return TypeKind::Double;
    const Type left = decimal_type_for(a);
    const Type right = decimal_type_for(b);
    const int whole = std::max(whole_digits(left), whole_digits(right));
    const int scale = std::min(std::max(left.scale(), right.scale()), kMaxDecimalPrecision - whole);
    return Type::decimal(whole + scale, scale);
}

/// Where a string meets `other`.
std::optional<Type> promote_string(const Type& other, bool ansi) {
    if (!is_atomic(other)) return std::nullopt;
    if (!ansi) {
        if (other.is(TypeKind::Binary) || other.is(TypeKind::Boolean)) return std::nullopt;
        return TypeKind::String;
    }
    if (other.is_ansi_interval()) return std::nullopt;
    if (other.is_numeric()) return other.is_integral() ? TypeKind::Long : TypeKind::Double;
    return other;
}

std::optional<Type> meet_without_strings(const Type& a, const Type& b, bool ansi) {
    if (a.is_nested() && b.is_nested()) return meet_children(a, b, ansi, meet_without_strings);
    if (auto tightest = tightest_common_type(a, b, ansi)) return tightest;
    return wider_decimal(a, b);
}

std::optional<Type> meet_all(std::span<const Type> types, bool ansi, Meet meet) {
    std::optional<Type> common = Type();
    for (size_t i = 0; i < types.size() && common; ++i) common = meet(*common, types[i], ansi);
    return common;
}

bool holds_strings(const Type& type) {
    return type.is(TypeKind::String) || (type.is(TypeKind::Array) && holds_strings(type.element()));
}

}  // namespace

std::optional<Type> tightest_common_type(const Type& a, const Type& b, bool ansi) {
    if (a.is(TypeKind::Null)) return b;
    if (b.is(TypeKind::Null)) return a;
    if (a.is_nested()) return meet_children(a, b, ansi, tightest_common_type);
    if (a == b) return a;
    if (a.kind() > b.kind()) return tightest_common_type(b, a, ansi);

    if (a.is_integral() && b.is(TypeKind::Decimal)) {
        return whole_digits(b) >= decimal_type_for(a).precision() ? std::optional(b) : std::nullopt;
    }
    if (a.is_numeric() && b.is_numeric() && !a.is(TypeKind::Decimal)) {
        return ansi && b.is(TypeKind::Float) ? TypeKind::Double : b;
    }
    if (is_date_or_timestamp(a) && is_date_or_timestamp(b)) return a.is(TypeKind::Date) ? b : a;
    if (a.kind() != b.kind()) return std::nullopt;
    if (a.is(TypeKind::String)) return TypeKind::String;

    if (!a.is_ansi_interval()) return std::nullopt;
    return Type::interval(std::min(a.start_unit(), b.start_unit()), std::max(a.end_unit(), b.end_unit()));
}

std::optional<Type> common_type(const Type& a, const Type& b, bool ansi) {
    if (a.is_nested() && b.is_nested()) return meet_children(a, b, ansi, common_type);
    if (auto type = meet_without_strings(a, b, ansi)) return type;
    if (a.is(TypeKind::String)) return promote_string(b, ansi);
    return b.is(TypeKind::String) ? promote_string(a, ansi) : std::nullopt;
}

std::optional<Type> common_type(std::span<const Type> types, bool ansi) {
    if (ansi) return meet_all(types, ansi, common_type);
    // Strings go first, because they let types meet that have nothing else in common.
    std::vector<Type> ordered(types.begin(), types.end());
    std::ranges::stable_partition(ordered, holds_strings);
    return meet_all(ordered, ansi, common_type);
}

std::optional<Type> common_type_without_strings(std::span<const Type> types, bool ansi) {
    return meet_all(types, ansi, meet_without_strings);
}

std::optional<Type> comparison_type(const Type& a, const Type& b, bool ansi) {
    if (a.is_nested() && b.is_nested()) return tightest_common_type(a, b, ansi);
    if (auto type = meet_without_strings(a, b, ansi)) return type;
    if (!a.is(TypeKind::String) && !b.is(TypeKind::String)) return std::nullopt;
    const Type& other = a.is(TypeKind::String) ? b : a;
    if (ansi) return promote_string(other, ansi);
    if (!is_atomic(other) || other.is_ansi_interval()) return std::nullopt;
    return other.is(TypeKind::Decimal) ? TypeKind::Double : other;
}

Type decimal_type_for(const Type& numeric) {
    switch (numeric.kind()) {
        case TypeKind::Boolean: return Type::decimal(1, 0);
        case TypeKind::Byte: return Type::decimal(3, 0);
        case TypeKind::Short: return Type::decimal(5, 0);
        case TypeKind::Int: return Type::decimal(10, 0);
        case TypeKind::Long: return Type::decimal(20, 0);
        case TypeKind::Decimal: return numeric;
        case TypeKind::Float: return Type::decimal(14, 7);
        case TypeKind::Double: return Type::decimal(30, 15);
        default: return Type::decimal(kMaxDecimalPrecision, 18);
    }
}

bool is_orderable(const Type& type) {
    return !type.contains(TypeKind::Map) && !type.contains(TypeKind::Variant) &&
           !type.contains(TypeKind::CalendarInterval);
}

}  // namespace lochan::functions
