#include "lower/lowering.h"

#include <numeric>

#include "lower/lower.h"
#include "lower/shortcuts.h"
#include "plan/resolved_build.h"

namespace lochan::lower {

engine::Query to_query(const PlanPtr& plan, engine::Engine& engine) {
    engine::Query query;
    const auto scanned = plain_scan_sql(*plan, query);
    query.text = scanned ? "SELECT * FROM " + *scanned : Lowering(query, engine).statement(plan);
    query.types = engine::types_of(plan->schema());
    return query;
}

std::string Lowering::statement(const PlanPtr& root) {
    resolved::for_each_node(root, [&](const Plan& node) {
        if (node.as<resolved::Reference>() != nullptr) ++reference_counts_[node.inputs[0].get()];
    });
    const std::string body = output_sql(*root, "c");
    return shared_definitions_.empty() ? body : fmt("WITH {} {}", join(shared_definitions_, ", "), body);
}

Select Lowering::lower(const Plan& plan, const Demand& demand) {
    return std::visit([&](const auto& node) { return lower(node, plan, demand); }, plan.node);
}

std::string Lowering::new_name(char prefix) { return prefix + std::to_string(++names_); }

Select Lowering::open(std::string from, const std::vector<ColumnId>& ids, const std::vector<std::string>& names) {
    Select select{.from = std::move(from)};
    const size_t origin = ++names_;
    for (size_t i = 0; i < ids.size(); ++i) select.columns[ids[i]] = {names[i], {origin}};
    return select;
}

Select Lowering::close(const Select& select, const ColumnIds& ids, std::string_view clauses) {
    ColumnIds keys;
    for (const OrderKey& key : select.order) keys.insert(key.column);
    std::vector<ColumnId> kept;
    std::vector<std::string> names;
    std::vector<std::string> items;
    std::set<std::string_view> listed;
    for (const auto& [id, column] : select.columns) {
        if (!ids.contains(id) && !keys.contains(id)) continue;
        kept.push_back(id);
        if (column.computed) {
            names.push_back(new_name());
            items.push_back(column.sql + " AS " + names.back());
        } else {
            names.push_back(column.sql);
            if (listed.insert(column.sql).second) items.push_back(column.sql);
        }
    }
    Select outer = open(fmt("({}{})", select.sql(items), clauses), kept, names);
    outer.order = select.order;
    outer.sorted = select.sorted;
    return outer;
}

Select Lowering::close_with(const Select& select, const Items& items, std::string_view clauses) {
    std::vector<ColumnId> ids;
    std::vector<std::string> names;
    std::vector<std::string> named_items;
    for (const auto& [id, sql] : items) {
        ids.push_back(id);
        names.push_back(new_name());
        named_items.push_back(sql + " AS " + names.back());
    }
    return open(fmt("({}{})", select.sql(named_items), clauses), ids, names);
}

std::string Lowering::output_sql(const Plan& plan, const std::vector<size_t>& positions, Exprs filters,
                                 std::string_view prefix) {
    Demand demand{.filters = std::move(filters)};
    for (const size_t position : positions) demand.columns.insert(plan.output[position].id);
    const Select select = lower(plan, demand);
    std::vector<std::string> items;
    for (const size_t position : positions) {
        const auto found = select.columns.find(plan.output[position].id);
        ensure(found != select.columns.end(), "a plan gives the columns that it names");
        // The engine forgets the type of a nested value that it has folded to NULL.
        const Type& type = plan.output[position].field.type;
        const std::string& sql = found->second.sql;
        items.push_back(fmt("{} AS {}{}", type.is_nested() ? fmt("CAST({} AS {})", sql, engine::type_sql(type)) : sql,
                            prefix, items.size()));
    }
    return select.sql(items) + select.order_by_sql();
}

std::string Lowering::output_sql(const Plan& plan, std::string_view prefix) {
    return output_sql(plan, all_positions(plan), {}, prefix);
}

Select Lowering::open_output(const std::string& sql, const Plan& plan, const std::vector<size_t>& positions) {
    std::vector<ColumnId> ids;
    std::vector<std::string> names;
    for (const size_t position : positions) {
        ids.push_back(plan.output[position].id);
        names.push_back(new_name());
    }
    const std::string renaming = names.empty() ? "" : fmt(" AS {}({})", new_name('t'), join(names, ", "));
    return open(fmt("({}){}", sql, renaming), ids, names);
}

std::vector<size_t> Lowering::demanded_positions(const Plan& plan, const Demand& demand) {
    std::vector<size_t> positions = all_positions(plan);
    std::erase_if(positions, [&](size_t position) { return !demand.columns.contains(plan.output[position].id); });
    return positions;
}

std::vector<size_t> Lowering::all_positions(const Plan& plan) {
    std::vector<size_t> positions(plan.output.size());
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
}

}  // namespace lochan::lower
