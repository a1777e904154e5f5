#include <algorithm>

#include "lower/shortcuts.h"
#include "plan/resolved_build.h"

namespace lochan::lower {
namespace {

using resolved::JoinKind;

std::string_view keyword(JoinKind kind) {
    switch (kind) {
        case JoinKind::Inner: return "CROSS JOIN";
        case JoinKind::Left: return "LEFT JOIN";
        case JoinKind::Right: return "RIGHT JOIN";
        case JoinKind::Full: return "FULL JOIN";
        case JoinKind::Semi: return "SEMI JOIN";
        case JoinKind::Anti: return "ANTI JOIN";
    }
    return {};
}

}  // namespace

Select Lowering::lower(const resolved::Join& node, const Plan& plan, const Demand& demand) {
    const JoinKind kind = node.kind;
    const bool pads_left = kind == JoinKind::Right || kind == JoinKind::Full;
    const bool pads_right = kind == JoinKind::Left || kind == JoinKind::Full;
    const bool keeps_all_left = pads_right || kind == JoinKind::Anti;

    // A filter from above would let through the padding that takes the place of a row that was not read.
    Demand of_left{demand.columns, pads_left ? Exprs{} : demand.filters};
    Demand of_right{{}, pads_right ? Exprs{} : demand.filters};
    if (node.condition) {
        add_columns_read(node.condition, of_left.columns);
        if (!keeps_all_left) of_left.filters = with_hints(std::move(of_left.filters), node.condition);
        if (!pads_left) of_right.filters = with_hints(std::move(of_right.filters), node.condition);
    }
    if (!node.lateral && scopes_.empty()) {
        Exprs conditions = kind == JoinKind::Inner ? demand.filters : Exprs{};
        if (node.condition) conditions = with_hints(std::move(conditions), node.condition);
        const auto narrow = [&](Demand& of_side, size_t side) {
            std::ranges::move(filters_by_keys(*plan.inputs[side], plan.inputs[1 - side], conditions, engine_),
                              std::back_inserter(of_side.filters));
        };
        if (!keeps_all_left) narrow(of_left, 0);
        if (!pads_left) narrow(of_right, 1);
    }
    of_right.columns = of_left.columns;
    if (node.lateral) {
        resolved::for_each_node(plan.inputs[1], [&](const Plan& inner) {
            resolved::for_each_expression(inner, [&](const ExprPtr& expr) { add_columns_read(expr, of_left.columns); });
        });
    }

    // A side stays open, so that the engine can reorder it with the other, if its WHERE may come after the join.
    const auto side = [&](const Plan& input, const Demand& wanted, bool may_defer_where) {
        Select select = lower(input, wanted);
        select.order.clear();
        const bool stays_open = !select.computes_any(wanted.columns) && (may_defer_where || select.where.empty());
        return stays_open ? select : close(select, wanted.columns);
    };
    Select joined = side(*plan.inputs[0], of_left, !pads_left);
    if (node.lateral) scopes_.push_back(&joined);
    Select right = side(*plan.inputs[1], of_right, kind == JoinKind::Inner || kind == JoinKind::Right);
    if (node.lateral) {
        if (node.condition) add_condition(right, node.condition);
        right = close(right, demand.columns);
        scopes_.pop_back();
    }

    if (kind != JoinKind::Inner && node.condition && !node.lateral) {
        // The engine lets no such join read an outer query's columns, so the side that keeps its rows brings them
        // along.
        Select& carrier = kind == JoinKind::Right ? right : joined;
        bool carries = false;
        for (const ColumnId id : columns_read(node.condition)) {
            const auto is_outer = [&](const Select* scope) { return scope->columns.contains(id); };
            if (joined.columns.contains(id) || right.columns.contains(id) || std::ranges::none_of(scopes_, is_outer))
                continue;
            carrier.columns[id] = {.sql = print_column(id), .computed = true};
            carries = true;
        }
        if (carries) carrier = close(carrier, of_left.columns);
    }

    joined.from += fmt(" {} {}{}", keyword(kind), node.lateral ? "LATERAL " : "",
                       right.from_is_join ? "(" + right.from + ")" : right.from);
    joined.from_is_join = true;
    joined.where.insert(joined.where.end(), right.where.begin(), right.where.end());
    joined.columns.insert(right.columns.begin(), right.columns.end());

    const bool has_condition = node.condition && !node.lateral;
    if (kind != JoinKind::Inner) {
        Select matching = joined;
        matching.where.clear();
        if (has_condition) add_condition(matching, node.condition);
        joined.from += " ON " + (has_condition ? join(matching.where, " AND ", std::mem_fn(&Conjunct::sql)) : "true");
    } else if (has_condition) {
        add_condition(joined, node.condition);
    }
    if (kind == JoinKind::Semi || kind == JoinKind::Anti) {
        for (const auto& [id, column] : right.columns) joined.columns.erase(id);
    }
    return joined;
}

}  // namespace lochan::lower
