#include "functions/families.h"
#include "functions/families/arguments.h"

namespace lochan::functions {
namespace {

/// The engine's window function of the same name.
ExprPtr over_window(const Call& call, Exprs inputs, Type result) {
    if (!call.window) fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "`{}` needs an OVER clause.", call.name);
    if (call.window->order_by.empty()) {
        fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED", "`{}` needs an ordered window. Add ORDER BY to its OVER clause.",
             call.name);
    }
    return resolved::with(call.aggregate(call.name, std::move(inputs), std::move(result)), [&](resolved::Expr& expr) {
        std::get<resolved::Aggregate>(expr.node).ignore_nulls = call.ignore_nulls.value_or(false);
    });
}

Value int_constant(Call& call, size_t index) {
    call.coerce(index, TypeKind::Int);
    return call.constant(index);
}

ExprPtr positive_constant(Call& call, size_t index) {
    const Value count = int_constant(call, index);
    if (count.is_null() || count.as_int() <= 0) {
        call.mismatch("VALUE_OUT_OF_RANGE", fmt("{} must be positive", call[index]->display));
    }
    return resolved::constant(count, TypeKind::Long);
}

ExprPtr bind_row_number(Call& call) { return never_null(over_window(call, {}, TypeKind::Int)); }
ExprPtr bind_cume_dist(Call& call) { return never_null(over_window(call, {}, TypeKind::Double)); }

ExprPtr bind_rank(Call& call) {
    call.display = ascii_upper(call.name) + "()";
    return never_null(over_window(call, {}, call.name == "percent_rank" ? TypeKind::Double : TypeKind::Int));
}

ExprPtr bind_ntile(Call& call) {
    default_argument(call, 0, int_literal(1));
    if (!call.type(0).is(TypeKind::Int)) call.unexpected_type(0, "INT");
    return never_null(over_window(call, {positive_constant(call, 0)}, TypeKind::Int));
}

ExprPtr bind_offset(Call& call) {
    default_argument(call, 1, int_literal(1));
    default_argument(call, 2, null_literal());
    const ExprPtr offset = resolved::constant(int_constant(call, 1), TypeKind::Long);
    const ExprPtr fallback = call.coerce(2, call.type(0));
    return resolved::with_nullable(over_window(call, {call[0], offset, fallback}, call.type(0)),
                                   call[0]->nullable || fallback->nullable);
}

ExprPtr bind_nth_value(Call& call) {
    if (call.ignore_nulls.value_or(false)) call.display = call_text(call.name, call.arguments) + " ignore nulls";
    return maybe_null(over_window(call, {call[0], positive_constant(call, 1)}, call.type(0)));
}

}  // namespace

Family window_family() {
    constexpr Kind kWindow = Kind::Window;
    return {"window",
            {
                {"row_number", "", "The row's position in its partition, from 1.", "row_number() OVER (ORDER BY 1)",
                 bind_row_number, kWindow},
                {"rank", "[expr1, ...]", "The row's rank, with gaps after ties.", "rank() OVER (ORDER BY 1)", bind_rank,
                 kWindow},
                {"dense_rank", "[expr1, ...]", "The row's rank, without gaps.", "dense_rank() OVER (ORDER BY 1)",
                 bind_rank, kWindow},
                {"percent_rank", "[expr1, ...]", "The row's rank, scaled to run from 0 to 1.",
                 "percent_rank() OVER (ORDER BY 1)", bind_rank, kWindow},
                {"cume_dist", "", "The share of the partition's rows that do not sort after this one.",
                 "cume_dist() OVER (ORDER BY 1)", bind_cume_dist, kWindow},
                {"ntile", "[n]", "Which of n near-equal parts of its partition holds the row.",
                 "ntile(4) OVER (ORDER BY 1)", bind_ntile, kWindow},
                {"lag", "input[, offset[, default]]", "The value some rows before this one.",
                 "lag('a') OVER (ORDER BY 1)", bind_offset, kWindow},
                {"lead", "input[, offset[, default]]", "The value some rows after this one.",
                 "lead('a') OVER (ORDER BY 1)", bind_offset, kWindow},
                {"nth_value", "input, offset", "The value in the frame's nth row, counted from 1.",
                 "nth_value('a', 1) OVER (ORDER BY 1)", bind_nth_value, kWindow},
            }};
}

}  // namespace lochan::functions
