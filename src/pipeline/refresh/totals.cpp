#include "pipeline/refresh/totals.h"

#include <algorithm>

#include "functions/cast.h"
#include "functions/registry.h"
#include "functions/spark_call.h"
#include "plan/build.h"
#include "plan/resolved_build.h"

namespace lochan::pipeline {
namespace {

using resolved::ExprPtr;
using resolved::PlanPtr;

const std::string& function_of(const resolved::Expr& aggregate) {
    return aggregate.as<resolved::Aggregate>()->function;
}

/// For the mean of whole numbers, which follows from their exact sum: those numbers. Else null.
ExprPtr averaged_integers(const resolved::Expr& aggregate) {
    if (function_of(aggregate) != "avg" || aggregate.as<resolved::Aggregate>()->distinct) return nullptr;
    ExprPtr value = aggregate.children.at(0);
    if (value->op == resolved::Op::Cast && value->type.is(TypeKind::Double)) value = value->children.at(0);
    return value->type.is_integral() ? value : nullptr;
}

bool is_storable(const Type& type) {
    if (type.is(TypeKind::Struct)) {
        return !type.children().empty() && std::ranges::all_of(type.children(), [](const Field& field) {
            return quote_name_if_needed(field.name) == field.name && is_storable(field.type);
        });
    }
    if (type.is(TypeKind::Array)) return is_storable(type.element());
    return type.is_numeric() || type.is_timestamp() || type.is(TypeKind::Boolean) || type.is(TypeKind::String) ||
           type.is(TypeKind::Binary) || type.is(TypeKind::Date);
}

std::string aggregate_text(const resolved::Expr& aggregate) {
    if (aggregate.as<resolved::Aggregate>()->distinct) return "an aggregate of DISTINCT values";
    const std::string& function = function_of(aggregate);
    if (function == "sum" || function == "avg")
        return fmt("{} of {} values", function == "sum" ? "a sum" : "an average", aggregate.children[0]->type.to_sql());
    if (!aggregate.display.empty()) return aggregate.display;
    return function == "list" ? "an aggregate that collects values" : function;
}

/// So that the ledger names the keys of the last grouping in `plan` as the user did.
PlanPtr with_keys_shown_as(const PlanPtr& plan, const resolved::Group& original) {
    auto copy = std::make_shared<resolved::Plan>(*plan);
    auto* group = std::get_if<resolved::Group>(&copy->node);
    if (group == nullptr) copy->inputs[0] = with_keys_shown_as(plan->inputs[0], original);
    for (size_t i = 0; group != nullptr && i < group->keys.size(); ++i) {
        ExprPtr& key = group->keys[i].value;
        key = resolved::with(key, [&](resolved::Expr& shown) { shown.display = original.keys[i].value->display; });
    }
    return copy;
}

}  // namespace

bool is_exact_total(const resolved::Expr& aggregate) {
    const std::string& function = function_of(aggregate);
    return function == "count" || function == "count_star" || function == "min" || function == "max" ||
           function == "bool_and" || function == "bool_or" || (function == "sum" && !aggregate.type.is_floating());
}

Totals::Totals(const Workbench& bench, PlanPtr group) : bench_(bench), group_(std::move(group)) {
    const functions::Context& context = bench.execution().context();
    for (const resolved::Definition& definition : group_->as<resolved::Group>()->aggregates) {
        const ExprPtr& value = definition.value;
        const resolved::Aggregate& aggregate = *value->as<resolved::Aggregate>();
        const std::string& function = aggregate.function;
        first_columns_.push_back(columns_.size());
        // Without ANSI, a sum that overflows is NULL, and would be taken for that of no values.
        const bool may_overflow = function == "sum" && !context.ansi &&
                                  value->children[0]->type.is(TypeKind::Decimal) &&
                                  value->children[0]->type.precision() > kMaxDecimalPrecision - 10;
        if (const ExprPtr integers = averaged_integers(*value)) {
            const ExprPtr summed =
                integers->type.is(TypeKind::Long) ? functions::cast(context, integers, Type::decimal(20, 0)) : integers;
            // Under the average's text, by which the ledger knows to look for repeated values.
            const auto as_average = [&](resolved::Expr& sum) { sum.display = value->display; };
            add(Merge::Sum, "avg", resolved::with(bookkeeping("sum", summed, aggregate.filter), as_average));
            add(Merge::Count, "values", bookkeeping("count", integers, aggregate.filter));
        } else if (aggregate.distinct || !is_exact_total(*value) || may_overflow) {
            // The engine's other aggregates are steps towards Spark's, so neither may take the other's for its own.
            const bool is_spark_only =
                functions::is_for_spark(context) && function != "sum" && function != "avg" && function != "count";
            add(Merge::None, is_spark_only ? "spark_" + function : function, value);
        } else if (function == "sum") {
            add(Merge::Sum, function, value);
            add(Merge::Count, "values", bookkeeping("count", value->children[0], aggregate.filter));
        } else {
            const bool is_least = function == "min" || function == "bool_and";
            add(function.starts_with("count") ? Merge::Count
                : is_least                    ? Merge::Min
                                              : Merge::Max,
                function == "count_star" ? "count" : function, value);
        }
    }
    add(Merge::Count, "rows", bookkeeping("count", functions::literal(int64_t{1}, TypeKind::Int), nullptr));
}

void Totals::add(Merge merge, std::string_view name, ExprPtr aggregate) {
    columns_.push_back({fmt("{}_{}", name, columns_.size()), merge, {resolved::new_column_id(), std::move(aggregate)}});
}

ExprPtr Totals::bookkeeping(std::string_view function, const ExprPtr& value, const ExprPtr& filter) const {
    const ExprPtr aggregate = functions::bind({.context = bench_.execution().context(),
                                               .name = std::string(function),
                                               .arguments = {value},
                                               .filter = filter});
    ensure(aggregate->as<resolved::Aggregate>() != nullptr, "a count or a narrow sum is one aggregate");
    return resolved::with(aggregate, [](resolved::Expr& expr) { expr.display = "(bookkeeping)"; });
}

std::optional<std::string> Totals::why_not_stored(const resolved::Plan& group) {
    const resolved::Group& node = *group.as<resolved::Group>();
    if (!node.sets.empty()) return "it has ROLLUP, CUBE or GROUPING SETS";
    for (const resolved::Definition& key : node.keys) {
        if (!is_storable(key.value->type)) return fmt("it groups by a value of the type {}", key.value->type.to_sql());
    }
    constexpr std::string_view kOrdered[] = {"first", "last", "any_value", "arg_min", "arg_max", "string_agg", "mode"};
    for (const auto& [id, aggregate] : node.aggregates) {
        if (aggregate->type.is_nested() || !is_storable(aggregate->type) ||
            std::ranges::count(kOrdered, function_of(*aggregate)) != 0) {
            return fmt("{} needs all of a group's rows", aggregate_text(*aggregate));
        }
    }
    return std::nullopt;
}

std::optional<std::string> Totals::why_not_merged(bool takes_rows_back) const {
    for (const Column& column : columns_) {
        if (column.merge == Merge::None)
            return fmt("{} cannot be added to exactly", aggregate_text(*column.aggregate.value));
        if (takes_rows_back && (column.merge == Merge::Min || column.merge == Merge::Max))
            return fmt("removed rows cannot be taken out of {}", aggregate_text(*column.aggregate.value));
    }
    return std::nullopt;
}

std::vector<std::string> Totals::names() const {
    std::vector<std::string> result;
    for (size_t i = 0; i < group_->as<resolved::Group>()->keys.size(); ++i) result.push_back(fmt("key_{}", i));
    for (const Column& column : columns_) result.push_back(column.name);
    return result;
}

PlanPtr Totals::of(const PlanPtr& rows) const {
    const resolved::Group& original = *group_->as<resolved::Group>();
    std::vector<resolved::NamedValue> keys;
    std::vector<resolved::NamedValue> aggregates;
    for (const resolved::Definition& key : original.keys) keys.push_back({key.value->display, key.value});
    for (const Column& column : columns_) aggregates.push_back({column.name, column.aggregate.value});
    // Not computed, since nothing reads them, but the ledger looks at them for values that a join has repeated.
    for (const auto& [id, aggregate] : original.aggregates) {
        if (averaged_integers(*aggregate)) aggregates.push_back({aggregate->display, aggregate});
    }
    return with_names(resolved::group(rows, keys, aggregates), names());
}

PlanPtr Totals::merged(const PlanPtr& totals, const PlanPtr& others, bool subtracts) const {
    std::vector<std::string> keys = names();
    keys.resize(keys.size() - columns_.size());
    std::vector<std::string> signed_items = keys;
    std::vector<std::string> items = keys;
    for (size_t i = 0; i < columns_.size(); ++i) {
        const Column& column = columns_[i];
        signed_items.push_back(fmt("{0}{1} AS {1}", subtracts ? "-" : "", column.name));
        const std::string total = fmt("CAST(sum({}) AS {})", column.name, column.aggregate.value->type.to_sql());
        if (column.merge == Merge::Count) items.push_back(total);
        if (column.merge == Merge::Sum) items.push_back(fmt("if(sum({}) > 0, {}, NULL)", columns_[i + 1].name, total));
        if (column.merge == Merge::Min) items.push_back(fmt("min({})", column.name));
        if (column.merge == Merge::Max) items.push_back(fmt("max({})", column.name));
    }
    std::string sql = fmt("SELECT {} FROM (SELECT {} FROM changes UNION ALL TABLE `its earlier groups`)",
                          join(items, ", "), join(signed_items, ", "));
    if (!keys.empty()) sql += " GROUP BY " + join(keys, ", ");
    if (!keys.empty() && subtracts) sql += fmt(" HAVING sum({}) > 0", columns_.back().name);
    const PlanPtr rows = bench_.query(sql, {{"its earlier groups", totals}, {"changes", others}});
    return with_names(with_keys_shown_as(rows, *group_->as<resolved::Group>()), names());
}

PlanPtr Totals::plus(const PlanPtr& totals, const PlanPtr& more) const { return merged(totals, more, false); }

PlanPtr Totals::minus(const PlanPtr& totals, const PlanPtr& fewer) const { return merged(totals, fewer, true); }

PlanPtr Totals::result(const PlanPtr& totals) const {
    const resolved::Group& original = *group_->as<resolved::Group>();
    const resolved::Exprs stored = resolved::columns(totals->output);
    session::Execution& execution = bench_.execution();
    resolved::Attributes columns;
    resolved::Exprs values;
    const auto give = [&](const resolved::Definition& definition, const ExprPtr& value) {
        columns.push_back({definition.id, {"", definition.value->type}});
        values.push_back(value);
    };
    for (const resolved::Definition& key : original.keys) give(key, stored[values.size()]);
    for (size_t i = 0; i < original.aggregates.size(); ++i) {
        const size_t position = original.keys.size() + first_columns_[i];
        ExprPtr value = stored[position];
        if (averaged_integers(*original.aggregates[i].value)) {
            value = execution.call(
                "try_divide", {functions::cast(execution.context(), value, TypeKind::Double), stored[position + 1]});
        }
        give(original.aggregates[i], value);
    }
    return resolved::with_output(standing_for(columns, totals, values), group_->output);
}

}  // namespace lochan::pipeline
