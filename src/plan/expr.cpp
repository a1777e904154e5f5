#include "plan/expr.h"

#include <algorithm>

#include "base/overloaded.h"

namespace lochan::plan {

template <class T>
ExprPtr make_expr(T node, Span span) {
    return std::make_shared<const Expr>(Expr{std::move(node), span});
}

template ExprPtr make_expr(Literal, Span);
template ExprPtr make_expr(TypedLiteral, Span);
template ExprPtr make_expr(ColumnName, Span);
template ExprPtr make_expr(Star, Span);
template ExprPtr make_expr(RegexColumns, Span);
template ExprPtr make_expr(Call, Span);
template ExprPtr make_expr(NamedArgument, Span);
template ExprPtr make_expr(Cast, Span);
template ExprPtr make_expr(Alias, Span);
template ExprPtr make_expr(Extract, Span);
template ExprPtr make_expr(VariantPath, Span);
template ExprPtr make_expr(Collate, Span);
template ExprPtr make_expr(Lambda, Span);
template ExprPtr make_expr(Subquery, Span);
template ExprPtr make_expr(UpdateField, Span);
template ExprPtr make_expr(InlineFunction, Span);
template ExprPtr make_expr(ResolvedExpr, Span);

ExprPtr literal(Value value, Type type, Span span) {
    return make_expr(Literal{std::move(value), std::move(type)}, span);
}
ExprPtr string_literal(std::string text, Span span) { return literal(std::move(text), TypeKind::String, span); }
ExprPtr int_literal(int32_t value, Span span) { return literal(value, TypeKind::Int, span); }
ExprPtr bool_literal(bool value, Span span) { return literal(value, TypeKind::Boolean, span); }
ExprPtr column(Name parts, Span span) { return make_expr(ColumnName{std::move(parts)}, span); }
ExprPtr star(Name qualifier, Span span) { return make_expr(Star{std::move(qualifier)}, span); }
ExprPtr cast(ExprPtr value, Type type, Span span) { return make_expr(Cast{std::move(value), std::move(type)}, span); }

ExprPtr call(std::string name, Exprs arguments, Span span) {
    return make_expr(Call{Name{std::move(name)}, std::move(arguments)}, span);
}

ExprPtr alias(ExprPtr value, std::string name, Span span) {
    return make_expr(Alias{std::move(value), {std::move(name)}}, span);
}

namespace {

/// Collects the places in a node that hold an expression.
class Slots {
public:
    explicit Slots(const Expr& expr) {
        std::visit(Overloaded{
                       [&](const Call& node) { add_call(node); },
                       [&](const NamedArgument& node) { add(node.value); },
                       [&](const Cast& node) { add(node.value); },
                       [&](const Alias& node) { add(node.value); },
                       [&](const Extract& node) {
                           add(node.value);
                           add(node.key);
                       },
                       [&](const VariantPath& node) { add(node.value); },
                       [&](const Collate& node) { add(node.value); },
                       [&](const Lambda& node) { add(node.body); },
                       [&](const Subquery& node) { add(node.values); },
                       [&](const UpdateField& node) {
                           add(node.structure);
                           add(node.value);
                       },
                       [&](const InlineFunction& node) { add(node.arguments); },
                       [](const auto&) {},
                   },
                   expr.node);
    }

    std::vector<const ExprPtr*> found;

private:
    void add(const ExprPtr& expr) {
        if (expr) found.push_back(&expr);
    }
    void add(const Exprs& exprs) {
        for (const auto& expr : exprs) add(expr);
    }
    void add(const std::vector<SortKey>& keys) {
        for (const auto& key : keys) add(key.value);
    }
    void add_call(const Call& call) {
        add(call.arguments);
        add(call.filter);
        add(call.within_group);
        if (!call.window) return;
        add(call.window->partition_by);
        add(call.window->order_by);
        if (!call.window->frame) return;
        add(call.window->frame->start.offset);
        add(call.window->frame->end.offset);
    }
};

}  // namespace

Exprs children(const Expr& expr) {
    Exprs result;
    for (const ExprPtr* slot : Slots(expr).found) result.push_back(*slot);
    return result;
}

bool any_of(const ExprPtr& expr, const std::function<bool(const Expr&)>& test) {
    if (!expr) return false;
    return test(*expr) ||
           std::ranges::any_of(children(*expr), [&](const ExprPtr& child) { return any_of(child, test); });
}

ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
    if (!expr) return nullptr;
    if (auto replaced = replace(expr)) return replaced;
    const auto copy = std::make_shared<Expr>(*expr);
    bool changed = false;
    for (const ExprPtr* slot : Slots(*copy).found) {
        ExprPtr child = rewrite(*slot, replace);
        changed |= child != *slot;
        *const_cast<ExprPtr*>(slot) = std::move(child);  // The copy is ours.
    }
    return changed ? copy : expr;
}

}  // namespace lochan::plan
