#include <algorithm>

#include "lower/shortcuts.h"
#include "plan/build.h"

namespace lochan::lower {
namespace {

/// The bits of Spark's grouping id. The engine knows only the keys that are in some set.
std::string grouping_id_sql(const std::vector<std::string>& keys, const std::set<size_t>& used) {
    std::string sql = "CAST(0 AS BIGINT)";
    for (size_t i = 0; i < keys.size(); ++i) {
        const std::string missing = used.contains(i) ? fmt("grouping({})", keys[i]) : "1";
        sql = fmt("({} * 2 + {})", sql, missing);
    }
    return sql;
}

std::string group_by_first(size_t count) {
    std::string clause;
    for (size_t i = 1; i <= count; ++i) clause += fmt("{}{}", i == 1 ? " GROUP BY " : ", ", i);
    return clause;
}

/// Without keys or a FILTER, the engine takes a column's min and max from the bounds in its files' footers. But it cuts
/// those of text to eight bytes, and widens those of floating numbers to NaN and -0.0.
ExprPtr not_from_bounds(const ExprPtr& expr) {
    const auto& aggregate = std::get<resolved::Aggregate>(expr->node);
    if (aggregate.filter || (aggregate.function != "min" && aggregate.function != "max")) return expr;
    if (expr->type.is_integral() || expr->type.is(TypeKind::Date)) return expr;
    return resolved::with(expr, [](Expr& copy) {
        std::get<resolved::Aggregate>(copy.node).filter = resolved::constant(true, TypeKind::Boolean);
    });
}

/// Spark computes constants when it plans, so a bad one fails the query even if there are no rows.
void report_bad_constants(const Expr& aggregate, engine::Engine& engine) {
    Exprs inputs = aggregate.children;
    if (const auto* call = aggregate.as<resolved::Aggregate>(); call != nullptr && call->filter)
        inputs.push_back(call->filter);
    const auto is_lambda = [](const Expr& part) { return part.as<resolved::Lambda>() != nullptr; };
    for (const ExprPtr& input : inputs) {
        if (!resolved::is_constant(input) || resolved::any_of(input, is_lambda)) continue;
        try {
            evaluate(input, engine);
        } catch (const Error& error) {
            // Others, such as that of `raise_error`, wait for a row.
            if (error.sql_state().starts_with("22")) throw;
        }
    }
}

}  // namespace

Select Lowering::lower(const resolved::Group& node, const Plan& plan, const Demand& demand) {
    Exprs values;
    for (const resolved::Definition& key : node.keys) values.push_back(key.value);
    resolved::Definitions aggregates;
    for (const resolved::Definition& aggregate : node.aggregates) {
        if (!demand.columns.contains(aggregate.id)) continue;
        report_bad_constants(*aggregate.value, engine_);
        aggregates.push_back(aggregate);
        values.push_back(aggregate.value);
    }
    Demand of_input;
    for (const ExprPtr& value : values) add_columns_read(value, of_input.columns);
    if (node.sets.empty() && !node.keys.empty()) of_input.filters = demand.filters;
    if (node.sets.empty() && node.keys.empty()) {
        SummaryAnswer answer = answer_from_summary(aggregates, *plan.inputs[0]);
        if (answer.values) {
            Items known;
            for (const auto& [id, aggregate] : aggregates)
                known.emplace_back(id, engine::literal_sql((*answer.values)[known.size()], aggregate->type));
            return close_with({.from = "(SELECT true)"}, known);
        }
        of_input.filters = std::move(answer.filters);
    }

    Select select = lower(*plan.inputs[0], of_input);
    prepare(select, values, of_input.columns, {});
    std::vector<std::string> keys;
    for (const resolved::Definition& key : node.keys)
        keys.push_back(groupable(print(key.value, select), key.value->type));

    std::string clause = group_by_first(keys.size());
    std::set<size_t> used;
    if (!node.sets.empty()) {
        // GROUPING SETS cannot number its keys, so give them names.
        std::vector<ColumnId> key_ids;
        for (const std::string& key : keys) {
            key_ids.push_back(resolved::new_column_id());
            select.columns[key_ids.back()] = {.sql = key, .computed = true};
            of_input.columns.insert(key_ids.back());
        }
        select = close(select, of_input.columns);
        for (const std::vector<size_t>& set : node.sets) used.insert(set.begin(), set.end());
        for (size_t i = 0; i < keys.size(); ++i)
            keys[i] = used.contains(i) ? select.columns.at(key_ids[i]).sql
                                       : engine::literal_sql({}, node.keys[i].value->type);
        const auto set_sql = [&](const std::vector<size_t>& set) {
            return "(" + join(set, ", ", [&](size_t key) { return keys[key]; }) + ")";
        };
        clause = fmt(" GROUP BY GROUPING SETS ({})", join(node.sets, ", ", set_sql));
    }

    Items items;
    for (size_t i = 0; i < keys.size(); ++i) items.emplace_back(node.keys[i].id, keys[i]);
    scopes_.push_back(&select);
    for (const resolved::Definition& aggregate : aggregates) {
        const ExprPtr value = keys.empty() ? not_from_bounds(aggregate.value) : aggregate.value;
        items.emplace_back(aggregate.id, print_aggregate(*value, select.order_keys_sql()));
    }
    scopes_.pop_back();
    if (!node.sets.empty()) {
        items.emplace_back(node.grouping_id, grouping_id_sql(keys, used));
        // Without input Spark gives no row, even for the empty set, unless that is the only set.
        if (!keys.empty()) clause += " HAVING count(*) > 0";
    }
    if (items.empty()) items.emplace_back(resolved::new_column_id(), "count(*)");
    return close_with(select, items, clause);
}

Select Lowering::lower(const resolved::Deduplicate& node, const Plan& plan, const Demand& demand) {
    ColumnIds key_columns;
    for (const ExprPtr& key : node.keys) {
        if (const auto* read = key->as<resolved::Column>()) key_columns.insert(read->id);
    }
    Demand of_input{demand.columns};
    for (const ExprPtr& key : node.keys) add_columns_read(key, of_input.columns);
    for (const ExprPtr& filter : demand.filters) {
        if (std::ranges::includes(key_columns, columns_read(filter))) of_input.filters.push_back(filter);
    }

    Select select = lower(*plan.inputs[0], of_input);
    if (node.keys.empty()) return close(select, demand.columns, select.order_by_sql() + " LIMIT 1");
    prepare(select, node.keys, of_input.columns, {});
    std::vector<ColumnId> others;
    for (const auto& [id, column] : select.columns) {
        if (demand.columns.contains(id) && !key_columns.contains(id)) others.push_back(id);
    }
    if (!others.empty() && !select.order.empty()) {
        const std::string first_in_order =
            fmt(" QUALIFY row_number() OVER (PARTITION BY {} ORDER BY {}) = 1",
                join(node.keys, ", ", [&](const ExprPtr& key) { return print(key, select); }), select.order_keys_sql());
        select.order.clear();
        return close(select, demand.columns, first_in_order);
    }

    Items items;
    for (const ExprPtr& key : node.keys) {
        const auto* read = key->as<resolved::Column>();
        items.emplace_back(read != nullptr ? read->id : resolved::new_column_id(),
                           groupable(print(key, select), key->type));
    }
    for (const ColumnId id : others) items.emplace_back(id, fmt("first({})", select.columns.at(id).sql));
    return close_with(select, items, group_by_first(node.keys.size()));
}

}  // namespace lochan::lower
