#include "connect/remote/unsteady.h"

#include <algorithm>

#include "plan/build.h"

namespace lochan::connect {
namespace {

using resolved::Plan;

bool depends_on_order(const resolved::Expr& expr) {
    constexpr auto kSteady = std::to_array<std::string_view>(
        {"avg", "bool_and", "bool_or", "count", "count_if", "dense_rank", "max", "mean", "min", "rank", "sum"});
    const auto* aggregate = expr.as<resolved::Aggregate>();
    if (aggregate == nullptr) return false;
    const bool counts_rows = aggregate->window && aggregate->window->frame && aggregate->window->frame->by_rows;
    return counts_rows || std::ranges::find(kSteady, aggregate->function) == kSteady.end();
}

bool is_unsteady(const Plan& node) {
    bool found = node.as<resolved::Limit>() != nullptr;
    if (const auto* distinct = node.as<resolved::Deduplicate>()) found = distinct->keys.size() < node.output.size();
    resolved::for_each_expression(node, [&](const resolved::ExprPtr& expr) {
        found = found || !is_deterministic(expr) || depends_on_order(*expr);
    });
    return found;
}

/// With those that it passes on without naming them.
void add_columns_given(const Plan& node, resolved::ColumnIds& ids) {
    for (const resolved::Attribute& attribute : node.output) ids.insert(attribute.id);
    const auto add = [&](const resolved::Definitions& definitions) {
        for (const resolved::Definition& definition : definitions) ids.insert(definition.id);
    };
    if (const auto* scan = node.as<resolved::Scan>()) ids.insert(scan->columns.begin(), scan->columns.end());
    if (const auto* made = node.as<resolved::Generate>()) ids.insert(made->columns.begin(), made->columns.end());
    if (const auto* compute = node.as<resolved::Compute>()) add(compute->columns);
    if (const auto* windows = node.as<resolved::ComputeWindows>()) add(windows->columns);
    if (const auto* group = node.as<resolved::Group>()) {
        add(group->keys);
        add(group->aggregates);
        ids.insert(group->grouping_id);
        return;
    }
    if (node.as<resolved::SetOperation>() != nullptr || node.as<resolved::Reference>() != nullptr ||
        node.as<resolved::Recursion>() != nullptr) {
        return;
    }
    const auto* join = node.as<resolved::Join>();
    const bool only_tests =
        join != nullptr && (join->kind == resolved::JoinKind::Semi || join->kind == resolved::JoinKind::Anti);
    for (const resolved::PlanPtr& input : std::span(node.inputs).first(only_tests ? 1 : node.inputs.size())) {
        add_columns_given(*input, ids);
    }
}

using Reads = std::map<resolved::ColumnId, Type>;

void add_own_reads(const Plan& node, Reads& reads) {
    resolved::for_each_expression(node, [&](const resolved::ExprPtr& expr) {
        resolved::for_each_part(expr, [&](const resolved::Expr& part) {
            if (const auto* column = part.as<resolved::Column>()) reads.emplace(column->id, part.type);
            if (const auto* subquery = part.as<resolved::Subquery>()) {
                resolved::for_each_node(subquery->plan, [&](const Plan& inner) { add_own_reads(inner, reads); });
            }
        });
    });
}

void find_unsteady(const resolved::PlanPtr& plan, Reads reads, bool is_counted_above, std::vector<Unsteady>& found) {
    const Plan& node = *plan;
    for (const resolved::Attribute& attribute : node.output) reads.emplace(attribute.id, attribute.field.type);
    if (is_counted_above && is_unsteady(node)) {
        Unsteady& part = found.emplace_back(plan);
        add_columns_given(node, part.given);
        for (const auto& [id, type] : reads) {
            if (part.given.contains(id)) part.columns.push_back({id, {"", type}});
        }
    }
    // What reads the rows around it cannot run by itself.
    if (node.as<resolved::Recursion>() != nullptr) return;
    const auto* join = node.as<resolved::Join>();
    const bool is_lateral = join != nullptr && join->lateral;
    if (is_lateral) resolved::for_each_node(node.inputs[1], [&](const Plan& inner) { add_own_reads(inner, reads); });
    add_own_reads(node, reads);
    const bool keeps_rows = node.as<resolved::Compute>() != nullptr || node.as<resolved::Sort>() != nullptr ||
                            node.as<resolved::ComputeWindows>() != nullptr || node.as<resolved::Reference>() != nullptr;
    for (const resolved::PlanPtr& input : std::span(node.inputs).first(is_lateral ? 1 : node.inputs.size())) {
        find_unsteady(input, reads, is_counted_above || !keeps_rows, found);
    }
}

}  // namespace

std::vector<Unsteady> unsteady_parts(const resolved::PlanPtr& plan) {
    std::vector<Unsteady> found;
    find_unsteady(plan, {}, false, found);
    return found;
}

}  // namespace lochan::connect
