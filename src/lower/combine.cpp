// Set operations, shared subqueries and recursion.

#include <algorithm>

#include "lower/lowering.h"
#include "plan/build.h"
#include "plan/resolved_build.h"

namespace lochan::lower {
namespace {

/// Filters on the output of `plan`, restated for an input whose columns match it by position.
Exprs filters_for_input(const Exprs& filters, const Plan& plan, const Plan& input) {
    Exprs restated;
    for (const ExprPtr& filter : filters) {
        bool complete = true;
        ExprPtr result = resolved::rewrite(filter, [&](const ExprPtr& part) -> ExprPtr {
            const auto* read = part->as<resolved::Column>();
            if (read == nullptr) return nullptr;
            const auto found = std::ranges::find(plan.output, read->id, &resolved::Attribute::id);
            if (found != plan.output.end()) return resolved::column(input.output[found - plan.output.begin()]);
            complete = false;
            return part;
        });
        if (complete) restated.push_back(std::move(result));
    }
    return restated;
}

struct Sharing {
    /// Whether it does more than read and filter, which is better done at each use with that use's filters.
    bool costly = false;
    bool deterministic = true;
    /// Whether it reads nothing of the queries around it.
    bool self_contained = true;
};

Sharing sharing_of(const PlanPtr& root, const std::vector<const Select*>& scopes,
                   const std::map<ColumnId, std::string>& open_recursions) {
    Sharing sharing;
    const auto inspect = [&](const Expr& part) {
        sharing.deterministic &= part.deterministic;
        const auto* read = part.as<resolved::Column>();
        if (read == nullptr) return;
        for (const Select* scope : scopes) sharing.self_contained &= !scope->columns.contains(read->id);
    };
    resolved::for_each_node(root, [&](const Plan& node) {
        sharing.costly |= node.inputs.size() > 1 || node.as<resolved::Group>() != nullptr ||
                          node.as<resolved::Deduplicate>() != nullptr || node.as<resolved::ComputeWindows>() != nullptr;
        sharing.deterministic &= node.as<resolved::Limit>() == nullptr;
        if (const auto* round = node.as<resolved::PreviousRound>()) {
            sharing.self_contained &= !open_recursions.contains(round->recursion);
        }
        resolved::for_each_expression(node, [&](const ExprPtr& expr) { resolved::for_each_part(expr, inspect); });
    });
    return sharing;
}

/// Counts one more round, and fails past the limit.
std::shared_ptr<const engine::Kernel> next_round(int64_t limit) {
    const auto count = [limit](std::span<const Value> arguments) -> Value {
        const int64_t round = arguments[0].as_int() + 1;
        if (round > limit) {
            fail("RECURSION_LEVEL_LIMIT_EXCEEDED",
                 "The recursion still gave rows after {} levels. Check its stop condition, or raise the limit with "
                 "MAX RECURSION LEVEL.",
                 limit);
        }
        return round;
    };
    // Marked non-deterministic so that the engine neither drops it nor runs it for a round without rows.
    return std::make_shared<engine::Kernel>(
        engine::Kernel{{TypeKind::Long}, TypeKind::Long, engine::for_each_row(count), false});
}

}  // namespace

Select Lowering::lower(const resolved::SetOperation& node, const Plan& plan, const Demand& demand) {
    using Kind = resolved::SetOperation::Kind;
    const bool appends = node.kind == Kind::Union && node.all;
    const std::vector<size_t> positions = appends ? demanded_positions(plan, demand) : all_positions(plan);
    const std::string_view name = node.kind == Kind::Union    ? "UNION"
                                  : node.kind == Kind::Except ? "EXCEPT"
                                                              : "INTERSECT";
    std::vector<std::string> parts;
    for (const PlanPtr& input : plan.inputs) {
        parts.push_back("(" + output_sql(*input, positions, filters_for_input(demand.filters, plan, *input)) + ")");
    }
    // Paired off, since the engine parses a chain of operators into a tree as deep as the chain is long.
    const std::string separator = fmt(" {}{} ", name, node.all ? " ALL" : "");
    while (parts.size() > 2) {
        std::vector<std::string> pairs;
        for (size_t i = 0; i < parts.size(); i += 2) {
            pairs.push_back(i + 1 < parts.size() ? "(" + parts[i] + separator + parts[i + 1] + ")" : parts[i]);
        }
        parts = std::move(pairs);
    }
    return open_output(join(parts, separator), plan, positions);
}

Select Lowering::lower(const resolved::Reference& /*node*/, const Plan& plan, const Demand& demand) {
    const PlanPtr& input = plan.inputs[0];
    if (reference_counts_[input.get()] > 1 && !shared_names_.contains(input.get())) {
        const Sharing sharing = sharing_of(input, scopes_, recursion_names_);
        if (sharing.self_contained && (sharing.costly || !sharing.deterministic)) {
            const std::string body = output_sql(*input);
            const std::string& name = shared_names_[input.get()] = new_name('s');
            shared_definitions_.push_back(
                fmt("{} AS {}({})", name, sharing.deterministic ? "" : "MATERIALIZED ", body));
        }
    }

    const std::vector<size_t> positions = demanded_positions(plan, demand);
    if (const auto shared = shared_names_.find(input.get()); shared != shared_names_.end()) {
        Items items;
        for (const size_t position : positions) items.emplace_back(plan.output[position].id, fmt("o{}", position));
        return close_with({.from = shared->second}, items);
    }

    Demand of_input{.filters = filters_for_input(demand.filters, plan, *input)};
    for (const size_t position : positions) of_input.columns.insert(input->output[position].id);
    Select select = lower(*input, of_input);
    // The input's own ids must go: another reference to it may stand beside this one.
    std::map<ColumnId, ColumnSql> columns;
    for (const size_t position : positions) {
        columns[plan.output[position].id] = select.columns.at(input->output[position].id);
    }
    for (const OrderKey& key : select.order) columns[key.column] = select.columns.at(key.column);
    select.columns = std::move(columns);
    return select;
}

Select Lowering::lower(const resolved::Recursion& node, const Plan& plan, const Demand& /*demand*/) {
    const std::string name = recursion_names_[node.id] = new_name('r');
    const std::string first = output_sql(*plan.inputs[0]);
    const std::string next = output_sql(*plan.inputs[1]);
    recursion_names_.erase(node.id);

    const std::vector<std::string> previous{fmt("(SELECT max(round) FROM {})", name)};
    const std::string round = node.max_rounds ? query_.call(next_round(*node.max_rounds), previous) : "1";
    const std::string sql = fmt(
        "WITH RECURSIVE {0} AS (SELECT *, CAST(1 AS BIGINT) AS round FROM ({1}) UNION ALL SELECT *, {2} FROM ({3})) "
        "SELECT * EXCLUDE (round) FROM {0}",
        name, first, round, next);
    return open_output(sql, plan, all_positions(plan));
}

Select Lowering::lower(const resolved::PreviousRound& node, const Plan& plan, const Demand& /*demand*/) {
    return open_output("SELECT * EXCLUDE (round) FROM " + recursion_names_.at(node.recursion), plan,
                       all_positions(plan));
}

}  // namespace lochan::lower
