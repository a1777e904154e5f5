#include <algorithm>

#include "analyzer/expressions.h"
#include "analyzer/relations.h"

namespace lochan::analyzer {
namespace {

using resolved::JoinKind;

JoinKind join_kind_of(plan::JoinKind kind) {
    switch (kind) {
        case plan::JoinKind::Inner:
        case plan::JoinKind::Cross: return JoinKind::Inner;
        case plan::JoinKind::Left: return JoinKind::Left;
        case plan::JoinKind::Right: return JoinKind::Right;
        case plan::JoinKind::Full: return JoinKind::Full;
        case plan::JoinKind::Semi: return JoinKind::Semi;
        case plan::JoinKind::Anti: return JoinKind::Anti;
    }
    return JoinKind::Inner;
}

const Attribute& using_column(const Analysis& analysis, const Plan& side, const std::string& name,
                              std::string_view which) {
    const auto found = std::ranges::find_if(
        side.output, [&](const Attribute& column) { return analysis.same_name(column.field.name, name); });
    if (found != side.output.end()) return *found;
    fail("UNRESOLVED_USING_COLUMN_FOR_JOIN", "The {} side of the join has no column {}. Its columns are [{}].", which,
         quote_name(name),
         join(side.output, ", ", [](const Attribute& column) { return quote_name(column.field.name); }));
}

std::vector<std::string> common_names(const Analysis& analysis, const Plan& left, const Plan& right) {
    std::vector<std::string> names;
    for (const Attribute& column : left.output) {
        const auto same = [&](const std::string& name) { return analysis.same_name(name, column.field.name); };
        const auto name_of = [](const Attribute& other) -> const std::string& { return other.field.name; };
        // A name counts as often as both sides have it.
        if (std::ranges::count_if(names, same) < std::ranges::count_if(right.output, same, name_of)) {
            names.push_back(column.field.name);
        }
    }
    return names;
}

/// USING and NATURAL: each key comes once and first. The sides' own keys stay in reach of a qualified name.
PlanPtr join_using(Analysis& analysis, const PlanPtr& left, const PlanPtr& right, JoinKind kind,
                   const std::vector<std::string>& names) {
    std::vector<std::pair<ColumnId, ColumnId>> keys;
    ExprPtr condition;
    for (const std::string& name : names) {
        const Attribute& a = using_column(analysis, *left, name, "left");
        const Attribute& b = using_column(analysis, *right, name, "right");
        keys.emplace_back(a.id, b.id);
        const ExprPtr equal = analysis.call("=", {resolved::column(a), resolved::column(b)});
        condition = condition ? analysis.call("and", {condition, equal}) : equal;
    }
    const PlanPtr joined = resolved::join_plans(left, right, {kind, condition});

    Attributes output;
    Attributes hidden = joined->hidden;
    resolved::Definitions merged;
    ColumnIds key_ids;
    const auto hide = [&](const Attribute* key) {
        if (key == nullptr) return;
        hidden.push_back(*key);
        hidden.back().qualified_only = true;
    };
    for (const auto& [left_id, right_id] : keys) {
        key_ids.insert({left_id, right_id});
        const Attribute* a = find_attribute(joined->output, left_id);
        const Attribute* b = find_attribute(joined->output, right_id);
        if (kind == JoinKind::Full) {
            merged.push_back(
                {resolved::new_column_id(), analysis.call("coalesce", {resolved::column(*a), resolved::column(*b)})});
            output.push_back({merged.back().id, {a->field.name, merged.back().value->type}});
        } else {
            output.push_back(kind == JoinKind::Right ? *b : *a);
        }
        if (kind == JoinKind::Full || kind == JoinKind::Right) hide(a);
        if (kind != JoinKind::Right) hide(b);
    }
    for (const Attribute& column : joined->output) {
        if (!key_ids.contains(column.id)) output.push_back(column);
    }
    return std::make_shared<Plan>(Plan{resolved::Compute{merged}, {joined}, std::move(output), std::move(hidden)});
}

/// The engine takes subqueries only in the condition of an inner join, so the side that each one reads computes it.
ExprPtr move_subqueries_to_sides(const ExprPtr& condition, PlanPtr& left, PlanPtr& right) {
    if (!contains(condition, is_subquery)) return condition;
    return resolved::rewrite(condition, [&](const ExprPtr& part) -> ExprPtr {
        if (!is_subquery(*part)) return nullptr;
        const ColumnIds read = columns_read(part);
        const auto reads = [&](const PlanPtr& side) {
            const auto is_read = [&](const Attribute& column) { return read.contains(column.id); };
            return std::ranges::any_of(side->output, is_read) || std::ranges::any_of(side->hidden, is_read);
        };
        if (reads(left) && reads(right)) {
            fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
                 "A subquery in the condition of this kind of join can read only one of its sides.");
        }
        PlanPtr& side = reads(left) ? left : right;
        const ColumnId id = resolved::new_column_id();
        side = resolved::over(side, resolved::Compute{{{id, part}}});
        return resolved::column(id, {part->display, part->type, part->nullable});
    });
}

/// In `df.join(df, df.id == df.id)` the two columns are one, and mean the left's and the right's.
plan::ExprPtr split_self_comparisons(Analysis& analysis, const plan::ExprPtr& condition, const PlanPtr& left,
                                     const PlanPtr& right) {
    return plan::rewrite(condition, [&](const plan::ExprPtr& part) -> plan::ExprPtr {
        const auto* call = part->as<plan::Call>();
        if (call == nullptr || (call->name != Name{"="} && call->name != Name{"<=>"}) || call->arguments.size() != 2)
            return nullptr;
        const auto* a = call->arguments[0]->as<plan::ColumnName>();
        const auto* b = call->arguments[1]->as<plan::ColumnName>();
        if (a == nullptr || b == nullptr || !a->plan_id || a->plan_id != b->plan_id || a->parts != b->parts)
            return nullptr;
        const Exprs sides{find_in_scope(analysis, *a, {.input = left}), find_in_scope(analysis, *b, {.input = right})};
        if (!sides[0] || !sides[1]) return nullptr;
        return plan::make_expr(plan::ResolvedExpr{analysis.call(call->name[0], sides)});
    });
}

bool has_at_most_one_row(const Plan& plan) {
    if (const auto* values = plan.as<resolved::Values>()) return values->rows.size() <= 1;
    if (const auto* group = plan.as<resolved::Group>(); group != nullptr && group->keys.empty()) return true;
    if (const auto* limit = plan.as<resolved::Limit>(); limit != nullptr && limit->count == 1) return true;
    return plan.inputs.size() == 1 && plan.as<resolved::Generate>() == nullptr && has_at_most_one_row(*plan.inputs[0]);
}

/// The engine, like Spark, runs the right side once for each distinct value that it reads, and not for each row.
void check_lateral(const Plan& left, const PlanPtr& right, const ExprPtr& condition) {
    if (condition && !resolved::is_deterministic(condition)) {
        fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.LATERAL_JOIN_CONDITION_NON_DETERMINISTIC",
             "The condition of a lateral join must be deterministic.");
    }
    if (has_at_most_one_row(left)) return;
    resolved::for_each_node(right, [](const Plan& node) {
        resolved::for_each_expression(node, [](const ExprPtr& expr) {
            if (resolved::is_deterministic(expr)) return;
            fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.NON_DETERMINISTIC_LATERAL_SUBQUERIES",
                 "A lateral subquery cannot hold \"{}\", which is not deterministic. Compute it outside.",
                 expr->display);
        });
    });
}

}  // namespace

PlanPtr analyze_node(Analysis& analysis, const plan::Join& node) {
    const JoinKind kind = join_kind_of(node.kind);
    PlanPtr left = analyze_relation(analysis, *node.left);
    PlanPtr right;
    bool correlated = false;
    if (node.lateral) {
        if (kind != JoinKind::Inner && kind != JoinKind::Left) {
            fail("INVALID_LATERAL_JOIN_TYPE", "A lateral join must be an inner, cross or left join.");
        }
        Correlated side = analyze_correlated(analysis, *node.right, {.input = left});
        right = std::move(side.plan);
        correlated = !side.outer_columns.empty();
    } else {
        right = analyze_relation(analysis, *node.right);
    }
    if (node.natural) return join_using(analysis, left, right, kind, common_names(analysis, *left, *right));
    if (!node.using_columns.empty()) return join_using(analysis, left, right, kind, node.using_columns);

    ExprPtr condition;
    if (node.condition) {
        const auto resolve = kind == JoinKind::Inner ? resolve_conjuncts : resolve_expression;
        condition = resolve(analysis, *split_self_comparisons(analysis, node.condition, left, right),
                            {.input = resolved::join_plans(left, right, {})});
        require_plain(condition, "the condition of a join", node.condition->span);
        if (!condition->type.is(TypeKind::Boolean)) {
            fail_at(node.condition->span, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE",
                    "The join's condition \"{}\" is {}, but must be BOOLEAN.", condition->display,
                    condition->type.to_sql());
        }
        condition = as_filter(condition);
        if (kind != JoinKind::Inner && !correlated) condition = move_subqueries_to_sides(condition, left, right);
    }
    if (node.lateral) check_lateral(*left, right, condition);
    return resolved::join_plans(left, right, {kind, condition, correlated});
}

}  // namespace lochan::analyzer
