#include "ledger/flow.h"

#include <ranges>

namespace lochan::ledger {
namespace {

PlanPtr with_layers(PlanPtr plan, std::vector<resolved::Definitions> layers) {
    for (resolved::Definitions& definitions : layers) {
        if (!definitions.empty()) plan = resolved::over(plan, resolved::Compute{std::move(definitions)});
    }
    return plan;
}

}  // namespace

void Flow::compute(ColumnIds needed) {
    std::vector<resolved::Definitions> due(pending.size());
    for (size_t layer = pending.size(); layer-- > 0;) {
        std::erase_if(pending[layer], [&](const resolved::Definition& definition) {
            if (!needed.contains(definition.id)) return false;
            resolved::add_columns_read(definition.value, needed);
            due[layer].push_back(definition);
            return true;
        });
    }
    plan = with_layers(plan, std::move(due));
}

void Flow::compute_all() { plan = with_layers(plan, std::exchange(pending, {})); }

bool Flow::awaits(const ExprPtr& expr) const {
    ColumnIds needed = resolved::columns_read(expr);
    for (const resolved::Definitions& layer : std::views::reverse(pending)) {
        for (const auto& [id, value] : layer) {
            if (!needed.contains(id)) continue;
            if (value->as<resolved::Column>() == nullptr) return true;
            resolved::add_columns_read(value, needed);
        }
    }
    return false;
}

void Flow::keep(const ExprPtr& kernel) {
    compute(resolved::columns_read(kernel));
    const ExprPtr verdict = define(plan, kernel);
    plan = resolved::filter(plan, verdict);
}

ExprPtr Flow::screened(const ExprPtr& expr, const ExprPtr& number) {
    const ColumnIds own = columns_given(*plan);
    std::map<ColumnId, ExprPtr> copies;
    return resolved::rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
        const auto* column = part->as<resolved::Column>();
        if (column == nullptr || !own.contains(column->id)) return nullptr;
        ExprPtr& copy = copies[column->id];
        if (!copy) copy = define(plan, resolved::native("CASE WHEN $0 >= 0 THEN $1 END", {number, part}, part->type));
        return copy;
    });
}

}  // namespace lochan::ledger
