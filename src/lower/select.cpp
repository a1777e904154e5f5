#include "lower/select.h"

#include <algorithm>

namespace lochan::lower {

bool Select::computes_any(const ColumnIds& ids) const {
    return std::ranges::any_of(ids, [&](ColumnId id) {
        const auto found = columns.find(id);
        return found != columns.end() && found->second.computed;
    });
}

std::string Select::sql(const std::vector<std::string>& items) const {
    std::string text = "SELECT " + (items.empty() ? "true AS nothing_selected" : join(items, ", ")) + " FROM " + from;
    if (!where.empty()) text += " WHERE " + join(where, " AND ", [](const Conjunct& part) { return part.sql; });
    return text;
}

std::string Select::order_keys_sql() const {
    return join(order, ", ", [&](const OrderKey& key) { return columns.at(key.column).sql + key.direction; });
}

std::string Select::order_by_sql() const { return order.empty() || sorted ? "" : " ORDER BY " + order_keys_sql(); }

}  // namespace lochan::lower
