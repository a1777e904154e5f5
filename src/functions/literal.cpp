#include <algorithm>

#include "functions/cast.h"
#include "functions/interval_text.h"
#include "functions/parse_text.h"
#include "functions/scanner.h"
#include "functions/special_datetime.h"
#include "functions/to_text.h"
#include "plan/build.h"

namespace lochan::functions {
namespace {

std::string literal_display(const Value& value, const Type& type, const TimeZone& zone) {
    if (value.is_null()) return "NULL";
    if (type.is_numeric() || type.is(TypeKind::String)) return to_text(value, type, zone, false);
    return to_sql_text(value, type, zone);
}

ExprPtr interval_of(const IntervalSum& sum, std::string_view text) {
    if (sum.largest <= IntervalUnit::Month && sum.smallest > IntervalUnit::Month) {
        fail("INVALID_INTERVAL_FORMAT.MIXED_UNITS",
             "The interval '{}' mixes years or months with smaller units. Add two intervals in turn, or use "
             "make_interval.",
             text);
    }
    const Type type = Type::interval(sum.largest, sum.smallest);
    if (type.is(TypeKind::YearMonthInterval)) return literal(sum.total.months, type);
    const auto micros = micros_from_days(sum.total.days, sum.total.micros);
    if (!micros) {
        fail("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "The interval '{}' is longer than 106751991 days.",
             text);
    }
    return literal(*micros, type);
}

Type literal_type(const Context& context, std::string_view keyword, std::string_view text) {
    if (keyword == "DATE") return TypeKind::Date;
    if (keyword == "TIME") return TypeKind::Time;
    if (keyword == "X") return TypeKind::Binary;
    if (keyword == "INTERVAL") return TypeKind::CalendarInterval;
    if (keyword == "TIMESTAMP_LTZ") return TypeKind::Timestamp;
    if (keyword == "TIMESTAMP_NTZ") return TypeKind::TimestampNtz;
    if (keyword == "TIMESTAMP") {
        const bool has_zone = parse_timestamp_ntz(text) && !parse_timestamp_ntz(text, false);
        return has_zone ? TypeKind::Timestamp : default_timestamp_type(context);
    }
    fail("UNSUPPORTED_TYPED_LITERAL",
         "There are no literals of type {}. Use DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ, TIMESTAMP_NTZ, INTERVAL or X.",
         keyword);
}

}  // namespace

ExprPtr literal(Value value, Type type, std::string_view time_zone) {
    std::string display = literal_display(value, type, TimeZone::of(time_zone));
    return resolved::with(resolved::constant(std::move(value), std::move(type)),
                          [&](resolved::Expr& expr) { expr.display = std::move(display); });
}

ExprPtr typed_literal(const Context& context, std::string_view keyword, std::string_view text) {
    const std::string name = ascii_upper(keyword);
    const Type type = literal_type(context, name, text);
    std::optional<Value> value;
    if (type.is(TypeKind::CalendarInterval)) {
        if (const auto sum = parse_interval_sum(text)) return interval_of(*sum, text);
    } else if (type.is(TypeKind::Binary)) {
        if (const auto bytes = parse_hex(text)) value = *bytes;
    } else {
        value = special_datetime(context, text, type);
        if (!value) value = parse_value(text, type, TimeZone::of(context.time_zone));
    }
    if (!value) fail("INVALID_TYPED_LITERAL", "'{}' is not a valid {} literal.", text, name);
    return literal(std::move(*value), type, context.time_zone);
}

ExprPtr interval_literal(std::string_view text, IntervalUnit start, IntervalUnit end, bool negated) {
    if (start == end) {
        Scanner amount(trim_blanks(text));
        const bool negative = (amount.take_sign() < 0) != negated;
        const std::pair<std::string, std::string> term{fmt("{}{}", negative ? "-" : "", amount.rest()),
                                                       unit_name(start)};
        return interval_literal({&term, 1});
    }
    if (start > end || (start <= IntervalUnit::Month && end > IntervalUnit::Month)) {
        fail("INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION", "There are no intervals from {} to {}.",
             unit_name(start), unit_name(end));
    }
    const Type type = Type::interval(start, end);
    const auto value = parse_interval_fields(text, type, negated ? -1 : 1);
    if (!value) {
        fail("INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING",
             "'{}' is out of range or not in the form of this interval, which is written like {}.", text,
             to_text(Value(0), type));
    }
    return literal(*value, type);
}

ExprPtr interval_literal(std::span<const std::pair<std::string, std::string>> amounts_and_units) {
    const std::string text =
        join(amounts_and_units, " ", [](const auto& term) { return term.first + " " + term.second; });
    const bool only_numbers = std::ranges::none_of(
        amounts_and_units, [](const auto& term) { return std::ranges::any_of(term.first, is_letter); });
    const auto sum = only_numbers ? parse_interval_sum(text) : std::nullopt;
    if (!sum) {
        fail("INVALID_INTERVAL_FORMAT.INVALID_UNIT",
             "'{}' is not a valid interval. Give whole numbers in range, each with a unit from years to microseconds; "
             "only seconds take a fraction.",
             text);
    }
    return interval_of(*sum, text);
}

}  // namespace lochan::functions
