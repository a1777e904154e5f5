#include "plan/build.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace lochan::resolved {
namespace {

/// Exact, unlike a value's SQL text, which may round.
std::string value_fingerprint(const Value& value, const Type& type) {
    if (value.is_null()) return "null";
    switch (type.kind()) {
        case TypeKind::Boolean: return value.as_bool() ? "true" : "false";
        case TypeKind::Float:
        case TypeKind::Double: return fmt("{}", std::bit_cast<uint64_t>(value.as_double()));
        case TypeKind::Decimal:
            return fmt("{}/{}", static_cast<int64_t>(value.as_decimal() >> 64),
                       static_cast<uint64_t>(value.as_decimal()));
        case TypeKind::String:
        case TypeKind::Binary: return fmt("{}'{}", value.as_string().size(), value.as_string());
        case TypeKind::CalendarInterval:
            return fmt("{}/{}/{}", value.as_interval().months, value.as_interval().days, value.as_interval().micros);
        case TypeKind::Array:
        case TypeKind::Map:
        case TypeKind::Struct:
        case TypeKind::Variant: break;
        default: return fmt("{}", value.as_int());
    }
    const Type item = type.is(TypeKind::Array) ? type.element()
                      : type.is(TypeKind::Map) ? Type::structure(type.children())
                                               : Type(TypeKind::Binary);
    std::string text = "[";
    for (size_t i = 0; i < value.items().size(); ++i) {
        text += value_fingerprint(value.items()[i], type.is(TypeKind::Struct) ? type.children()[i].type : item) + ",";
    }
    return text + "]";
}

Expr node_over(Expr::Node node, Exprs children, Type type) {
    const bool nullable = std::ranges::any_of(children, [](const ExprPtr& child) { return child->nullable; });
    return {.node = std::move(node), .children = std::move(children), .type = std::move(type), .nullable = nullable};
}

/// Calls `visit` with each expression directly inside `expr`. For one that is not const, `visit` may replace them.
template <class MaybeConstExpr, class Visit>
void for_each_slot(MaybeConstExpr& expr, const Visit& visit) {
    for (auto& child : expr.children) visit(child);
    auto* aggregate = std::get_if<Aggregate>(&expr.node);
    if (aggregate == nullptr) return;
    if (aggregate->filter) visit(aggregate->filter);
    for (auto& key : aggregate->order_by) visit(key.value);
    if (!aggregate->window) return;
    Window window = *aggregate->window;
    for (ExprPtr& key : window.partition_by) visit(key);
    for (SortKey& key : window.order_by) visit(key.value);
    if constexpr (!std::is_const_v<MaybeConstExpr>) aggregate->window = std::make_shared<Window>(std::move(window));
}

}  // namespace

ColumnId new_column_id() {
    static std::atomic<ColumnId> last = 0;
    return ++last;
}

ExprPtr constant(Value value, Type type) {
    Expr expr{.type = std::move(type), .nullable = value.is_null()};
    expr.fingerprint = expr.type.to_string() + ":" + value_fingerprint(value, expr.type);
    expr.node = Literal{std::move(value)};
    return std::make_shared<Expr>(std::move(expr));
}

ExprPtr column(ColumnId id, const Field& field) {
    return std::make_shared<Expr>(Expr{.node = Column{id},
                                       .type = field.type,
                                       .nullable = field.nullable,
                                       .display = field.name,
                                       .fingerprint = fmt("#{}", id)});
}

ExprPtr native(std::string pattern, Exprs children, Type type) {
    return std::make_shared<Expr>(node_over(Native{std::move(pattern)}, std::move(children), std::move(type)));
}

ExprPtr kernel(engine::Kernel::Run run, Exprs children, Type type, bool deterministic) {
    engine::Kernel function{.result_type = type, .run = std::move(run), .deterministic = deterministic};
    for (const ExprPtr& child : children) function.argument_types.push_back(child->type);
    Expr expr = node_over(KernelCall{std::make_shared<engine::Kernel>(std::move(function))}, std::move(children),
                          std::move(type));
    expr.deterministic = deterministic;
    return std::make_shared<Expr>(std::move(expr));
}

ExprPtr lambda(const Exprs& parameters, ExprPtr body) {
    Lambda node;
    for (const ExprPtr& parameter : parameters) node.parameters.push_back(parameter->as<Column>()->id);
    Type type = body->type;
    return std::make_shared<Expr>(node_over(std::move(node), {std::move(body)}, std::move(type)));
}

ExprPtr with(const ExprPtr& expr, const std::function<void(Expr&)>& change) {
    auto copy = std::make_shared<Expr>(*expr);
    change(*copy);
    return copy;
}

ExprPtr with_nullable(const ExprPtr& expr, bool nullable) {
    return with(expr, [&](Expr& copy) { copy.nullable = nullable; });
}

ExprPtr with_op(const ExprPtr& expr, Op op) {
    return with(expr, [&](Expr& copy) { copy.op = op; });
}

bool any_of(const ExprPtr& expr, const std::function<bool(const Expr&)>& test) {
    bool found = test(*expr);
    for_each_slot(*expr, [&](const ExprPtr& part) { found = found || any_of(part, test); });
    return found;
}

ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
    if (ExprPtr replacement = replace(expr)) return replacement;
    if (expr->children.empty() && expr->as<Aggregate>() == nullptr) return expr;
    return with(expr, [&](Expr& copy) { for_each_slot(copy, [&](ExprPtr& part) { part = rewrite(part, replace); }); });
}

bool is_deterministic(const ExprPtr& expr) {
    return !any_of(expr, [](const Expr& part) { return !part.deterministic; });
}

bool is_constant(const ExprPtr& expr) {
    std::vector<ColumnId> parameters;
    return !any_of(expr, [&](const Expr& part) {
        if (const auto* function = part.as<Lambda>()) {
            parameters.insert(parameters.end(), function->parameters.begin(), function->parameters.end());
        }
        if (const auto* read = part.as<Column>()) return std::ranges::find(parameters, read->id) == parameters.end();
        return !part.deterministic || part.as<Aggregate>() != nullptr || part.as<Subquery>() != nullptr;
    });
}

}  // namespace lochan::resolved
