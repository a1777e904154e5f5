#include "session/change/found_rows.h"

#include <algorithm>

#include "plan/build.h"
#include "session/expressions.h"

namespace lochan::session {
namespace {

using resolved::ExprPtr;
using resolved::Exprs;
using resolved::PlanPtr;

ExprPtr old_value(const ChangePlan& plan, size_t column) {
    return resolved::with_nullable(resolved::column(plan.scan.plan->output[column]), true);
}

ExprPtr assigned_value(Destination& destination, const ChangePlan& plan, size_t column, const ExprPtr& clause) {
    std::vector<Branch> branches;
    bool is_kept = false;
    for (const int32_t number : plan.clauses_that({Action::Update, Action::Insert})) {
        ExprPtr value = plan.clauses[number].values[column];
        if (!value && plan.clauses[number].action == Action::Insert) value = destination.absent(column);
        is_kept |= !value;
        if (value) branches.push_back({is_one_of(clause, {number}), value});
    }
    return first_of(branches, is_kept ? old_value(plan, column) : null_of(destination.schema()[column].type));
}

/// The table's columns after each row's clause. A generated column that a clause does not set is computed anew.
PlanPtr with_new_values(Destination& destination, const ChangePlan& plan, const PlanPtr& rows, const ExprPtr& clause) {
    std::vector<resolved::NamedValue> values;
    for (size_t i = 0; i < destination.schema().size(); ++i) {
        values.push_back({destination.schema()[i].name, assigned_value(destination, plan, i, clause)});
    }
    const PlanPtr assigned = resolved::project(rows, values);
    values = named_columns(assigned);
    for (size_t i = 0; i < values.size(); ++i) {
        const ExprPtr generated = destination.generated(i, assigned);
        if (!generated) continue;
        std::vector<int32_t> generating = plan.clauses_that({Action::Update, Action::Insert});
        std::erase_if(generating, [&](int32_t number) { return plan.clauses[number].values[i] != nullptr; });
        values[i].value = first_of({{is_one_of(clause, generating), generated}}, values[i].value);
    }
    return resolved::project(assigned, values);
}

/// Balanced, because the engine limits the depth of an expression.
ExprPtr bitwise_or(std::span<const ExprPtr> bits) {
    if (bits.empty()) return resolved::constant(0, TypeKind::Long);
    if (bits.size() == 1) return bits.front();
    const size_t half = bits.size() / 2;
    return resolved::native("($0 | $1)", {bitwise_or(bits.first(half)), bitwise_or(bits.subspan(half))},
                            TypeKind::Long);
}

ExprPtr changed_columns(const Destination& destination, const ChangePlan& plan, const PlanPtr& rows) {
    Exprs bits;
    for (size_t i = 0; i < rows->output.size(); ++i) {
        const bool is_generated = table::generation_expression(destination.schema()[i]).has_value();
        const auto sets_it = [&](int32_t number) { return is_generated || plan.clauses[number].values[i] != nullptr; };
        if (std::ranges::none_of(plan.clauses_that({Action::Update}), sets_it)) continue;
        const ExprPtr is_different = differs(resolved::column(rows->output[i]), old_value(plan, i));
        bits.push_back(
            first_of({{is_different, resolved::constant(FoundRows::bit_of(i), TypeKind::Long)}}, bitwise_or({})));
    }
    return bitwise_or(bits);
}

}  // namespace

FoundRows::FoundRows(Execution& execution, Destination& destination, const ChangePlan& plan)
    : destination_(destination), plan_(plan) {
    std::vector<Branch> branches;
    for (const Clause& clause : plan.clauses) {
        branches.push_back(
            {clause.condition ? clause.condition : boolean(true), integer(static_cast<int32_t>(branches.size()))});
    }
    PlanPtr rows = project_values(plan.rows, {first_of(branches, null_of(TypeKind::Int))});
    const ExprPtr clause = resolved::column(rows->output.front());
    rows = resolved::filter(rows, negation(is_null(clause)));

    const bool has_table = plan.clauses_that({Action::Insert}).size() < plan.clauses.size();
    const auto of_table = [&](const ExprPtr& value) { return value && has_table ? value : null_of(TypeKind::Long); };
    Exprs columns = {of_table(plan.scan.file), of_table(plan.scan.position), clause, bitwise_or({}),
                     of_table(plan.scan.row_id)};
    if (!plan.makes_rows()) {
        rows_ = project_values(rows, columns);
        return;
    }
    rows = with_new_values(destination, plan, rows, clause);
    columns[kChangedColumns] = changed_columns(destination, plan, rows);
    std::ranges::move(resolved::columns(rows->output), std::back_inserter(columns));
    rows_ = execution.materialize(project_values(rows, columns)).plan;
}

ExprPtr FoundRows::column(size_t index) const {
    return resolved::with_nullable(resolved::column(rows_->output.at(index)), true);
}

ExprPtr FoundRows::meets(std::initializer_list<Action> actions) const {
    return is_one_of(column(kClause), plan_.clauses_that(actions));
}

ExprPtr FoundRows::is_changed() const {
    return all_true(
        {meets({Action::Update}), resolved::native("($0 <> 0)", {column(kChangedColumns)}, TypeKind::Boolean)});
}

PlanPtr FoundRows::outcomes() const {
    return project_values(rows_, {column(kFile), column(kPosition), column(kClause), column(kChangedColumns)});
}

PlanPtr FoundRows::new_rows(const ExprPtr& condition, const Exprs& more) const {
    std::vector<resolved::NamedValue> values;
    for (const Field& field : destination_.schema())
        values.push_back({field.name, column(kColumnCount + values.size())});
    for (const ExprPtr& value : more) values.push_back({"", value});
    return resolved::project(resolved::filter(rows_, condition), values);
}

}  // namespace lochan::session
