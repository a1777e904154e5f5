#include "plan/relation.h"

#include <algorithm>

namespace lochan::plan {

template <class T>
RelationPtr make_relation(T node, Span span) {
    return std::make_shared<const Relation>(Relation{std::move(node), span});
}

template RelationPtr make_relation(OneRow, Span);
template RelationPtr make_relation(TableName, Span);
template RelationPtr make_relation(TableFunction, Span);
template RelationPtr make_relation(Values, Span);
template RelationPtr make_relation(LocalRows, Span);
template RelationPtr make_relation(Read, Span);
template RelationPtr make_relation(ResolvedRelation, Span);
template RelationPtr make_relation(Select, Span);
template RelationPtr make_relation(Filter, Span);
template RelationPtr make_relation(Join, Span);
template RelationPtr make_relation(LateralView, Span);
template RelationPtr make_relation(SetOperation, Span);
template RelationPtr make_relation(Sort, Span);
template RelationPtr make_relation(Limit, Span);
template RelationPtr make_relation(Tail, Span);
template RelationPtr make_relation(Sample, Span);
template RelationPtr make_relation(Aliased, Span);
template RelationPtr make_relation(With, Span);
template RelationPtr make_relation(Pivot, Span);
template RelationPtr make_relation(Unpivot, Span);
template RelationPtr make_relation(Hint, Span);
template RelationPtr make_relation(Repartition, Span);
template RelationPtr make_relation(WithColumns, Span);
template RelationPtr make_relation(WithColumnsRenamed, Span);
template RelationPtr make_relation(DropColumns, Span);
template RelationPtr make_relation(ToDF, Span);
template RelationPtr make_relation(ToSchema, Span);
template RelationPtr make_relation(Deduplicate, Span);

RelationPtr table(Name name, Span span) { return make_relation(TableName{std::move(name)}, span); }

RelationPtr select(RelationPtr input, Exprs items, Span span) {
    return make_relation(Select{std::move(input), std::move(items)}, span);
}

RelationPtr filter(RelationPtr input, ExprPtr condition, Span span) {
    return make_relation(Filter{std::move(input), std::move(condition)}, span);
}

RelationPtr aliased(RelationPtr input, std::string name, Span span) {
    return make_relation(Aliased{std::move(input), std::move(name)}, span);
}

RelationPtr with_plan_id(const RelationPtr& relation, PlanId id) {
    const auto copy = std::make_shared<Relation>(*relation);
    copy->plan_id = id;
    return copy;
}

namespace {

/// Collects the places in a node that hold a relation or an expression.
class RelationSlots {
public:
    explicit RelationSlots(const Relation& relation) {
        std::visit(
            [&](const auto& node) {
                visit(node);
                if constexpr (requires { node.input; }) add(node.input);
            },
            relation.node);
    }

    std::vector<const RelationPtr*> relations;
    std::vector<const ExprPtr*> exprs;

private:
    void add(const RelationPtr& relation) { relations.push_back(&relation); }
    void add(const ExprPtr& expr) {
        if (expr) exprs.push_back(&expr);
    }
    void add(const SortKey& key) { add(key.value); }
    void add(const GroupingItem& item) { add(item.elements); }
    void add(const Grouping& grouping) { add(grouping.items, grouping.declared); }
    void add(const Unpivot::Group& group) { add(group.columns); }
    void add(const CommonTable& table) { add(table.query); }
    template <class T>
    void add(const std::vector<T>& items) {
        for (const auto& item : items) add(item);
    }
    template <class T>
    void add(const std::optional<T>& item) {
        if (item) add(*item);
    }
    void add(const auto& first, const auto& second, const auto&... rest) {
        add(first);
        add(second, rest...);
    }

    void visit(const auto&) {}
    void visit(const TableName& node) { add(node.as_of.timestamp); }
    void visit(const TableFunction& node) { add(node.arguments); }
    void visit(const Values& node) { add(node.rows); }
    void visit(const Select& node) { add(node.items, node.grouping, node.having, node.qualify); }
    void visit(const Filter& node) { add(node.condition); }
    void visit(const Join& node) { add(node.left, node.right, node.condition); }
    void visit(const LateralView& node) { add(node.generator); }
    void visit(const SetOperation& node) { add(node.left, node.right); }
    void visit(const Sort& node) { add(node.keys); }
    void visit(const Limit& node) { add(node.count, node.offset); }
    void visit(const With& node) { add(node.tables); }
    void visit(const Pivot& node) { add(node.aggregates, node.columns, node.values, node.group_by); }
    void visit(const Unpivot& node) { add(node.ids, node.groups); }
    void visit(const Hint& node) { add(node.arguments); }
    void visit(const Repartition& node) { add(node.keys); }
    void visit(const WithColumns& node) { add(node.columns); }
    void visit(const DropColumns& node) { add(node.columns); }
};

using MapRelation = std::function<RelationPtr(const RelationPtr&)>;
using MapExpr = std::function<ExprPtr(const ExprPtr&)>;

RelationPtr map_parts(const RelationPtr& relation, const MapRelation& map_relation, const MapExpr& map_expr) {
    const auto copy = std::make_shared<Relation>(*relation);
    const RelationSlots slots(*copy);
    bool changed = false;
    const auto store = [&]<class T>(const T* slot, T value) {
        changed |= value != *slot;
        *const_cast<T*>(slot) = std::move(value);  // The copy is ours.
    };
    for (const RelationPtr* slot : slots.relations) store(slot, map_relation(*slot));
    for (const ExprPtr* slot : slots.exprs) store(slot, map_expr(*slot));
    return changed ? copy : relation;
}

}  // namespace

Relations children(const Relation& relation) {
    Relations result;
    for (const RelationPtr* slot : RelationSlots(relation).relations) result.push_back(*slot);
    return result;
}

Exprs expressions(const Relation& relation) {
    Exprs result;
    for (const ExprPtr* slot : RelationSlots(relation).exprs) result.push_back(*slot);
    return result;
}

bool any_of(const RelationPtr& relation, const std::function<bool(const Relation&)>& test) {
    const auto in_subquery = [&](const Expr& expr) {
        const auto* subquery = expr.as<Subquery>();
        return subquery != nullptr && any_of(subquery->query, test);
    };
    return test(*relation) ||
           std::ranges::any_of(children(*relation), [&](const RelationPtr& child) { return any_of(child, test); }) ||
           std::ranges::any_of(expressions(*relation), [&](const ExprPtr& expr) { return any_of(expr, in_subquery); });
}

ExprPtr rewrite_subqueries(const ExprPtr& expr, const MapRelation& replace) {
    return rewrite(expr, [&](const ExprPtr& inner) -> ExprPtr {
        const auto* subquery = inner->as<Subquery>();
        if (subquery == nullptr) return nullptr;
        Subquery copy{subquery->kind, replace(subquery->query)};
        for (const auto& value : subquery->values) copy.values.push_back(rewrite_subqueries(value, replace));
        if (copy.query == subquery->query && copy.values == subquery->values) return inner;
        return make_expr(std::move(copy), inner->span);
    });
}

RelationPtr rewrite(const RelationPtr& relation, const MapRelation& replace) {
    if (auto replaced = replace(relation)) return replaced;
    const MapRelation descend = [&](const RelationPtr& child) { return rewrite(child, replace); };
    return map_parts(relation, descend, [&](const ExprPtr& expr) { return rewrite_subqueries(expr, descend); });
}

RelationPtr rewrite_expressions(const RelationPtr& relation, const MapExpr& replace) {
    const MapRelation descend = [&](const RelationPtr& child) { return rewrite_expressions(child, replace); };
    return map_parts(relation, descend,
                     [&](const ExprPtr& expr) { return rewrite(rewrite_subqueries(expr, descend), replace); });
}

}  // namespace lochan::plan
