#include "functions/cast.h"

#include <cmath>

#include "functions/cast_rules.h"
#include "functions/convert.h"
#include "functions/decimal.h"
#include "functions/fold.h"
#include "functions/loops.h"
#include "functions/parse_text.h"
#include "functions/spark_call.h"
#include "functions/special_datetime.h"
#include "functions/to_text.h"
#include "plan/build.h"

namespace lochan::functions {
namespace {

using engine::Vector;
using Run = engine::Kernel::Run;

/// Up to this precision a decimal's digits and its power of ten are exact doubles, so the engine rounds correctly.
constexpr int kExactDoubleDigits = 15;

/// A loop that tries `quick` on each value, and leaves those for which it gives nothing to the conversion.
template <class In, class Quick>
Run quick_loop(const Conversion& conversion, Quick quick) {
    return [conversion, quick](std::span<const Vector> in, Vector& out, size_t rows) {
        for (size_t row = 0; row < rows; ++row) {
            if (in[0].is_null(row)) {
                out.set_null(row);
            } else if (const auto result = quick(detail::load<In>(in[0], row))) {
                detail::store(out, row, *result);
            } else {
                out.set(row, conversion(in[0].get(row)));
            }
        }
    };
}

template <class Narrow>
std::optional<Narrow> narrowed(std::optional<int64_t> value) {
    return value && std::in_range<Narrow>(*value) ? std::optional(static_cast<Narrow>(*value)) : std::nullopt;
}

Run parsing_loop(const Conversion& conversion) {
    using Text = std::string_view;
    const Type& to = conversion.to;
    switch (to.kind()) {
        case TypeKind::Int:
            return quick_loop<Text>(conversion, [](Text text) { return narrowed<int32_t>(parse_integer(text)); });
        case TypeKind::Long: return quick_loop<Text>(conversion, [](Text text) { return parse_integer(text); });
        case TypeKind::Double: return quick_loop<Text>(conversion, parse_double);
        case TypeKind::Date: return quick_loop<Text>(conversion, parse_date);
        case TypeKind::Decimal:
            return quick_loop<Text>(conversion,
                                    [to](Text text) { return parse_decimal(text, to.precision(), to.scale()); });
        case TypeKind::Timestamp:
            return quick_loop<Text>(conversion,
                                    [zone = conversion.zone](Text text) { return parse_timestamp(text, zone); });
        default: return nullptr;
    }
}

Run printing_loop(const Conversion& conversion) {
    return [conversion](std::span<const Vector> in, Vector& out, size_t rows) {
        std::string text;
        for (size_t row = 0; row < rows; ++row) {
            if (in[0].is_null(row)) {
                out.set_null(row);
                continue;
            }
            text.clear();
            append_text(text, in[0].get(row), conversion.from, conversion.zone, conversion.on_error != OnError::Legacy);
            out.set_string(row, text);
        }
    };
}

/// A loop for the casts that are common in big queries; empty for the others.
Run specialised_loop(const Conversion& conversion) {
    const Type& from = conversion.from;
    const Type& to = conversion.to;
    const TimeZone& zone = conversion.zone;
    if (from.is(TypeKind::String)) return parsing_loop(conversion);
    if (to == Type(TypeKind::String) && !from.contains(TypeKind::Binary) && !from.contains(TypeKind::Variant)) {
        return printing_loop(conversion);
    }
    if (from.is(TypeKind::Decimal) && to.is(TypeKind::Double)) {
        return loop<Int128>([scale = from.scale()](Int128 value) { return decimal_to_double({value, scale}); });
    }
    if (from.is(TypeKind::Decimal) && to.is(TypeKind::Decimal)) {
        return quick_loop<Int128>(conversion,
                                  [scale = from.scale(), to](Int128 value) { return rescale({value, scale}, to); });
    }
    if (from.is(TypeKind::Double) && to.is(TypeKind::Decimal)) {
        return quick_loop<double>(conversion, [to](double value) { return double_to_decimal(value, to); });
    }
    if (from.is(TypeKind::Long) && to.is(TypeKind::Int)) {
        return quick_loop<int64_t>(conversion, [](int64_t value) { return narrowed<int32_t>(value); });
    }
    if (from.is(TypeKind::Double) && to.is(TypeKind::Int)) {
        return quick_loop<double>(conversion, [](double value) {
            return std::abs(value) < 0x1p31 ? std::optional(static_cast<int32_t>(value)) : std::nullopt;
        });
    }
    if (from.is(TypeKind::Timestamp) && to.is(TypeKind::Date)) {
        return loop<int64_t>([zone](int64_t instant) { return zone.date_of(instant); });
    }
    if (from.is(TypeKind::Date) && to.is(TypeKind::Timestamp)) {
        return quick_loop<int32_t>(conversion, [zone](int32_t days) { return zone.try_instant(days, 0); });
    }
    return nullptr;
}

/// Whether the engine's CAST gives Spark's answer for every value.
bool engine_can_cast(const Type& from, const Type& to) {
    if (from.is(TypeKind::Null) || is_lossless_cast(from, to)) return !has_string_limits(to);
    if (from.is_nested()) {
        return from.kind() == to.kind() &&
               std::ranges::equal(from.children(), to.children(), engine_can_cast, &Field::type, &Field::type);
    }
    if (from.is_integral()) return to.is_floating() || to == Type(TypeKind::String);
    if (from.is(TypeKind::Boolean)) return to.is_integral() || to == Type(TypeKind::String);
    return from.is(TypeKind::Decimal) && from.precision() <= kExactDoubleDigits && to.is(TypeKind::Double);
}

ExprPtr convert(const Context& context, const ExprPtr& expr, const Conversion& conversion) {
    const Type result = without_string_limits(conversion.to);
    // Bytes that are not UTF-8 stay under their cast, where the functions that read bytes find them.
    const auto* constant = expr->as<resolved::Literal>();
    const bool is_invalid_text = constant != nullptr && expr->type.is(TypeKind::Binary) && !constant->value.is_null() &&
                                 !is_valid_utf8(constant->value.as_string());
    if (constant != nullptr && !is_invalid_text) {
        if (expr->type.is(TypeKind::String) && !constant->value.is_null()) {
            const auto special = special_datetime(context, constant->value.as_string(), result);
            if (special) return resolved::constant(*special, result);
        }
        if (auto folded = try_fold([&] { return conversion(constant->value); }, result)) return folded;
    }
    if (result.is(TypeKind::Binary) && expr->op == resolved::Op::Cast && expr->children[0]->type == result) {
        return expr->children[0];
    }
    if (conversion.from == conversion.to)
        return resolved::with(expr, [&](resolved::Expr& copy) { copy.type = result; });
    if (engine_can_cast(conversion.from, conversion.to)) {
        return resolved::with_op(resolved::native("CAST($0 AS $T)", {expr}, result), resolved::Op::Cast);
    }
    Run run = specialised_loop(conversion);
    if (!run) run = engine::for_each_row([conversion](std::span<const Value> values) { return conversion(values[0]); });
    ExprPtr kernel = resolved::kernel(std::move(run), {expr}, result);
    if (is_for_spark(context)) kernel = with_spark_form(context, kernel, conversion);
    return resolved::with(kernel, [&](resolved::Expr& call) {
        call.op = resolved::Op::Cast;
        call.can_fail =
            conversion.on_error == OnError::Fail && (result.is_numeric() || conversion.from.is(TypeKind::String));
    });
}

Conversion conversion_for(const Context& context, const Type& from, const Type& to, CastMode mode,
                          std::string_view column) {
    Conversion conversion{without_string_limits(from), without_string_limits(to), TimeZone::of(context.time_zone)};
    if (mode == CastMode::Store) {
        conversion.to = to;
        conversion.column = column;
        if (context.is_set_to("spark.sql.storeAssignmentPolicy", "legacy")) conversion.on_error = OnError::Legacy;
    } else if (mode == CastMode::Try) {
        conversion.on_error = OnError::Null;
    } else if (!context.ansi) {
        conversion.on_error = OnError::Legacy;
    }
    return conversion;
}

void check_allowed(const Conversion& conversion, CastMode mode, std::string_view shown) {
    const Type& from = conversion.from;
    const Type& to = conversion.to;
    if (mode == CastMode::Store && conversion.on_error == OnError::Fail) {
        if (can_cast(from, to, mode)) return;
        fail("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
             "The column {} is {}, and a {} value cannot be stored in it safely. Write a CAST.",
             quote_name(*conversion.column), to.to_sql(), from.to_sql());
    }
    if (can_cast(from, to, mode == CastMode::Try ? mode : CastMode::Explicit, conversion.on_error != OnError::Legacy))
        return;

    const std::string cause = fmt("Cannot cast \"{}\" from {} to {}.", shown, from.to_sql(), to.to_sql());
    if ((from.is_numeric() && to.is(TypeKind::Date)) || (from.is(TypeKind::Date) && to.is_numeric())) {
        fail("DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION", "{} Use the function {}.", cause,
             from.is_numeric() ? "date_from_unix_date" : "unix_date");
    }
    if (mode != CastMode::Try && can_cast(from, to, CastMode::Explicit, false)) {
        fail("DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION", "{} It is allowed if spark.sql.ansi.enabled is false.",
             cause);
    }
    fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "{}", cause);
}

}  // namespace

ExprPtr cast(const Context& context, const ExprPtr& expr, const Type& to, CastMode mode, std::string_view column) {
    const bool hidden = mode == CastMode::Implicit || mode == CastMode::Store;
    if (hidden && !to.is_nested() && expr->type == to && !has_string_limits(to)) return expr;

    const Conversion conversion = conversion_for(context, expr->type, to, mode, column);
    check_allowed(conversion, mode, expr->display);
    return resolved::with(convert(context, expr, conversion), [&](resolved::Expr& result) {
        const char* keyword = mode == CastMode::Try ? "TRY_CAST" : "CAST";
        result.nullable = expr->nullable || cast_may_give_null(conversion.from, result.type) ||
                          (mode == CastMode::Try && !is_lossless_cast(conversion.from, result.type));
        result.display = hidden || result.type.is_nested()
                             ? expr->display
                             : fmt("{}({} AS {})", keyword, expr->display, result.type.to_sql());
        const bool unchanged = expr->fingerprint.empty() || (hidden && conversion.from == conversion.to);
        result.fingerprint =
            unchanged ? expr->fingerprint : fmt("{}({},{})", keyword, expr->fingerprint, conversion.to.to_string());
    });
}

Value cast_value(const Context& context, const Value& value, const Type& from, const Type& to, CastMode mode) {
    const Conversion conversion = conversion_for(context, from, to, mode, {});
    check_allowed(conversion, mode, "a value");
    return conversion(value);
}

}  // namespace lochan::functions
