#include "iceberg/transform.h"

#include <array>

#include "functions/calendar.h"
#include "functions/hash.h"
#include "functions/parse_text.h"
#include "iceberg/values.h"

namespace lochan::iceberg {
namespace {

using functions::floor_div;
using functions::floor_mod;
using table::Predicate;

constexpr std::array kNames{"identity", "year", "month", "day", "hour", "bucket", "truncate", "void"};
constexpr int64_t kEpochYear = 1970;

bool has_parameter(table::Transform kind) {
    return kind == table::Transform::Bucket || kind == table::Transform::Truncate;
}

bool is_bytes(const Type& type) { return type.is(TypeKind::String) || type.is(TypeKind::Binary); }

bool is_counted(const Type& type) { return type.is_integral() || type.is(TypeKind::Date) || type.is_timestamp(); }

int64_t first_day_of_month(int64_t months) {
    return functions::days_from_civil(
        {kEpochYear + floor_div(months, 12), static_cast<int>(floor_mod(months, 12)) + 1, 1});
}

}  // namespace

Transform::Transform(table::Transform kind, int32_t parameter)
    : text_(kNames.at(static_cast<size_t>(kind))), kind_(kind), parameter_(has_parameter(kind) ? parameter : 0) {
    if (has_parameter(kind)) text_ += fmt("[{}]", parameter);
}

Transform::Transform(std::string text) : text_(std::move(text)), kind_(table::Transform::Void), is_known_(false) {
    const size_t open = std::min(text_.find('['), text_.size());
    const auto* name = std::ranges::find(kNames, ascii_lower(text_.substr(0, open)));
    if (name == kNames.end()) return;
    const auto kind = static_cast<table::Transform>(name - kNames.begin());
    const int64_t parameter =
        open < text_.size() ? functions::parse_integer(text_.substr(open + 1, text_.size() - open - 2)).value_or(0) : 0;
    if (has_parameter(kind) && (parameter <= 0 || parameter > INT32_MAX)) return;
    *this = Transform(kind, static_cast<int32_t>(parameter));
}

bool Transform::accepts(const Type& source) const {
    if (has_parameter(kind_) && parameter_ <= 0) return false;
    switch (kind_) {
        case table::Transform::Identity: return !source.is_nested() && !source.is(TypeKind::Variant);
        case table::Transform::Year:
        case table::Transform::Month:
        case table::Transform::Day: return source.is(TypeKind::Date) || source.is_timestamp();
        case table::Transform::Hour: return source.is_timestamp();
        case table::Transform::Bucket:
            return is_counted(source) || is_bytes(source) || source.is(TypeKind::Decimal) || source.is(TypeKind::Time);
        case table::Transform::Truncate:
            return source.is_integral() || is_bytes(source) || source.is(TypeKind::Decimal);
        case table::Transform::Void: return is_known_;
    }
    return false;
}

Type Transform::result_type(const Type& source) const {
    if (!is_known_) return TypeKind::Null;
    if (kind_ == table::Transform::Day) return TypeKind::Date;
    return is_of_time() || kind_ == table::Transform::Bucket ? TypeKind::Int : source;
}

int64_t Transform::of_time(int64_t value, bool is_date) const {
    if (kind_ == table::Transform::Hour) return static_cast<int32_t>(floor_div(value, functions::kMicrosPerHour));
    const int64_t days = is_date ? value : floor_div(value, functions::kMicrosPerDay);
    if (kind_ == table::Transform::Day) return days;
    const functions::CivilDate date = functions::civil_from_days(days);
    return kind_ == table::Transform::Year ? date.year - kEpochYear : (date.year - kEpochYear) * 12 + date.month - 1;
}

Value Transform::truncate(const Value& value, const Type& source) const {
    if (is_bytes(source)) return prefix_of(value.as_string(), static_cast<size_t>(parameter_), source);
    const Int128 number = source.is(TypeKind::Decimal) ? value.as_decimal() : value.as_int();
    const Int128 truncated = number - (number % parameter_ + parameter_) % parameter_;
    if (source.is(TypeKind::Decimal)) return truncated;
    // The lowest numbers wrap around, as they do for every other writer.
    return source.is(TypeKind::Int) ? static_cast<int32_t>(truncated) : static_cast<int64_t>(truncated);
}

Value Transform::apply(const Value& value, const Type& source) const {
    if (value.is_null() || kind_ == table::Transform::Identity) return value;
    if (is_of_time()) return of_time(value.as_int(), source.is(TypeKind::Date));
    if (kind_ == table::Transform::Truncate) return truncate(value, source);
    if (kind_ == table::Transform::Void) return {};
    const uint32_t hash = functions::murmur3_32(to_bytes(value, is_counted(source) ? TypeKind::Long : source));
    return static_cast<int32_t>(hash & 0x7FFF'FFFFU) % parameter_;
}

void Transform::apply(const engine::Vector& source, engine::Vector& result, size_t rows) const {
    const bool is_date = source.type().is(TypeKind::Date);
    for (size_t row = 0; row < rows; ++row) {
        if (source.is_null(row)) {
            result.set_null(row);
        } else if (is_of_time()) {
            const int64_t value = is_date ? source.data<int32_t>()[row] : source.data<int64_t>()[row];
            result.data<int32_t>()[row] = static_cast<int32_t>(of_time(value, is_date));
        } else {
            result.set(row, apply(source.get(row), source.type()));
        }
    }
}

Predicate Transform::project(const Predicate& leaf, const Type& source, size_t position) const {
    using Test = Predicate::Kind;
    if (kind_ == table::Transform::Void || !accepts(source)) return {};
    if (kind_ == table::Transform::Identity || leaf.kind == Test::IsNull || leaf.kind == Test::IsNotNull) {
        return {.kind = leaf.kind, .column = {position}, .values = leaf.values};
    }
    // Early writers put some times before 1970 in the next partition.
    const auto highest = [&](const Value& value) {
        const Value partition = apply(value, source);
        return is_of_time() && partition.as_int() < 0 ? Value(partition.as_int() + 1) : partition;
    };
    if (leaf.kind == Test::In) {
        std::vector<Value> partitions;
        for (const Value& value : leaf.values)
            partitions.insert(partitions.end(), {apply(value, source), highest(value)});
        return Predicate::in({position}, std::move(partitions));
    }
    if (kind_ == table::Transform::Bucket || leaf.values.empty()) return {};
    const Value& value = leaf.values[0];
    // Truncating keeps the order of integers only above those that wrap around.
    const bool may_wrap = kind_ == table::Transform::Truncate && source.is_integral();
    if (may_wrap && apply(value, source) > value) return {};
    switch (leaf.kind) {
        case Test::Less:
        case Test::LessOrEqual: {
            const bool steps_down = leaf.kind == Test::Less && is_of_time() && value.as_int() > 0;
            Predicate below = Predicate::compare(Test::LessOrEqual, {position},
                                                 highest(steps_down ? Value(value.as_int() - 1) : value));
            const Value lowest = source.is(TypeKind::Int) ? Value(INT32_MIN) : Value(INT64_MIN);
            return may_wrap ? Predicate::any_of({std::move(below), Predicate::in({position}, {apply(lowest, source)})})
                            : below;
        }
        case Test::Greater:
        case Test::GreaterOrEqual: return Predicate::compare(Test::GreaterOrEqual, {position}, apply(value, source));
        case Test::StartsWith: return Predicate::compare(Test::StartsWith, {position}, apply(value, source));
        default: return {};
    }
}

table::ColumnRange Transform::source_range(const Value& partition, const Type& source) const {
    if (kind_ == table::Transform::Void || !accepts(source)) return {};
    if (kind_ == table::Transform::Identity || partition.is_null()) return table::ColumnRange::exactly(partition);
    table::ColumnRange range{.may_have_null = false};
    constexpr int64_t kLastYear = 100'000;
    const int64_t limit =
        kind_ == table::Transform::Year || kind_ == table::Transform::Month ? kLastYear : kLastYear * 365;
    if (!is_of_time() || partition.as_int() <= 0 || partition.as_int() > limit) return range;
    const auto start = [&](int64_t unit) {
        if (kind_ == table::Transform::Hour) return unit * functions::kMicrosPerHour;
        const int64_t days = kind_ == table::Transform::Day
                                 ? unit
                                 : first_day_of_month(kind_ == table::Transform::Year ? unit * 12 : unit);
        return source.is(TypeKind::Date) ? days : days * functions::kMicrosPerDay;
    };
    range.lower = start(partition.as_int());
    range.upper = start(partition.as_int() + 1) - 1;
    return range;
}

std::string Transform::to_human_text(const Value& partition, const Type& result) const {
    if (partition.is_null() || !is_of_time() || kind_ == table::Transform::Day)
        return iceberg::to_human_text(partition, result);
    const int64_t unit = partition.as_int();
    if (kind_ == table::Transform::Year) return fmt("{:04}", kEpochYear + unit);
    if (kind_ == table::Transform::Month)
        return fmt("{:04}-{:02}", kEpochYear + floor_div(unit, 12), floor_mod(unit, 12) + 1);
    return fmt("{}-{:02}", iceberg::to_human_text(floor_div(unit, 24), TypeKind::Date), floor_mod(unit, 24));
}

}  // namespace lochan::iceberg
