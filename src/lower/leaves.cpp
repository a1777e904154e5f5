// Nodes without inputs.

#include <algorithm>

#include "lower/lowering.h"

namespace lochan::lower {

Select Lowering::lower(const resolved::Scan& node, const Plan& /*plan*/, const Demand& demand) {
    resolved::ScanRequest request;
    Items items;
    for (size_t position = 0; position < node.columns.size(); ++position) {
        const ColumnId id = node.columns[position];
        request.positions[id] = position;
        if (!demand.columns.contains(id)) continue;
        request.columns.push_back(position);
        items.emplace_back(id, fmt("c{}", items.size()));
    }
    for (const ExprPtr& filter : demand.filters) {
        if (std::ranges::all_of(columns_read(filter), [&](ColumnId id) { return request.positions.contains(id); })) {
            request.filters.push_back(fold_constants(filter, engine_));
        }
    }
    return close_with({.from = node.source->scan_sql(query_, request)}, items);
}

Select Lowering::lower(const resolved::Values& node, const Plan& plan, const Demand& demand) {
    const std::vector<size_t> positions = demanded_positions(plan, demand);
    const auto row_sql = [&](const std::function<std::string(size_t position)>& value_sql) {
        return positions.empty() ? "true" : join(positions, ", ", value_sql);
    };
    if (node.rows.empty()) {
        const auto null = [&](size_t position) { return engine::literal_sql({}, plan.output[position].field.type); };
        return open_output(fmt("SELECT {} WHERE false", row_sql(null)), plan, positions);
    }
    std::vector<std::string> rows;
    for (const Exprs& row : node.rows) rows.push_back(row_sql([&](size_t position) { return print(row[position]); }));
    return open_output(rows.size() == 1 ? "SELECT " + rows[0] : "VALUES (" + join(rows, "), (") + ")", plan, positions);
}

Select Lowering::lower(const resolved::Range& node, const Plan& plan, const Demand& /*demand*/) {
    const std::string bounds = join(print_all({node.start, node.end, node.step}), ", ");
    return open_output(fmt("SELECT * FROM range({})", bounds), plan, {0});
}

}  // namespace lochan::lower
