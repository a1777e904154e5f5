#include "functions/families/aggregation.h"

namespace lochan::functions {

Call without_nulls(const Call& call, const Exprs& values) {
    Call narrowed = call;
    // Every value is tested, since grouping sets and outer joins can put NULL in a column that says it has none.
    for (const ExprPtr& value : values) {
        narrowed.filter = narrowed.filter
                              ? resolved::native("($0 AND $1 IS NOT NULL)", {narrowed.filter, value}, TypeKind::Boolean)
                              : resolved::native("($0 IS NOT NULL)", {value}, TypeKind::Boolean);
    }
    return narrowed;
}

ExprPtr collect(const Call& call, const ExprPtr& value, std::vector<resolved::SortKey> order_by) {
    const Type type = Type::array(value->type, false);
    return maybe_null(without_nulls(call, {value}).aggregate("list", {value}, type, std::move(order_by)));
}

std::span<const double> doubles_at(const engine::Vector& arrays, size_t row) {
    const engine::ListSlot slot = arrays.data<engine::ListSlot>()[row];
    return {arrays.child(0).data<double>() + slot.offset, slot.length};
}

void show_aggregate(Call& call, std::string_view name, const Exprs& arguments, std::string_view suffix) {
    call.display = call_text(name, arguments);
    if (call.distinct) call.display.insert(name.size() + 1, "DISTINCT ");
    call.display += suffix;
    if (call.filter) call.display += fmt(" FILTER (WHERE {})", call.filter->display);
}

}  // namespace lochan::functions
