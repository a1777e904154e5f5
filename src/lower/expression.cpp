#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/overloaded.h"
#include "lower/lowering.h"
#include "plan/build.h"

namespace lochan::lower {
namespace {

/// A part of more nodes than this is computed once and named, rather than written twice.
constexpr size_t kHeavyWeight = 60;
constexpr size_t kWeightCap = 1'000'000;
/// How far below a node to look for a part that its children share.
constexpr size_t kSharingDepth = 4;

/// Calls `text` with each stretch of a Native's pattern, and `placeholder` with what follows each `$`.
void scan_pattern(std::string_view pattern, const std::function<void(std::string_view)>& text,
                  const std::function<void(std::string_view)>& placeholder) {
    for (size_t dollar = pattern.find('$'); dollar != std::string_view::npos; dollar = pattern.find('$')) {
        text(pattern.substr(0, dollar));
        pattern.remove_prefix(dollar + 1);
        size_t length = std::min(pattern.find_first_not_of("0123456789"), pattern.size());
        if (pattern.starts_with('*') || pattern.starts_with('T')) length = 1;
        if (length == 0) {
            text("$");
        } else {
            placeholder(pattern.substr(0, length));
        }
        pattern.remove_prefix(length);
    }
    text(pattern);
}

size_t child_index(std::string_view digits) {
    size_t index = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), index);
    return index;
}

/// How many times the node's SQL holds each child.
std::vector<size_t> child_uses(const Expr& expr) {
    const auto* native = expr.as<resolved::Native>();
    std::vector<size_t> uses(expr.children.size(), native == nullptr ? 1 : 0);
    if (native == nullptr) return uses;
    const auto count = [&](std::string_view placeholder) {
        if (placeholder == "*") {
            for (size_t& use : uses) ++use;
        } else if (placeholder != "T") {
            ++uses.at(child_index(placeholder));
        }
    };
    scan_pattern(native->pattern, [](std::string_view) {}, count);
    // The engine turns a short IN into one comparison for each item.
    if (expr.op == resolved::Op::In) ++uses.at(0);
    return uses;
}

/// Equalities of columns are bound without guards, and as no guards, since a join must see them bare. This tells
/// whether an AND that is no join's condition has such a part and needs a guard.
bool lacks_guard(const ExprPtr& expr) {
    if (expr->op != resolved::Op::And || expr->children.size() != 2) return false;
    const auto is_possible_key = [](const ExprPtr& part) {
        return (part->op == resolved::Op::Equal || part->op == resolved::Op::NullSafeEqual) &&
               std::ranges::none_of(part->children, resolved::is_constant);
    };
    return resolved::any_of(expr->children[1], [](const Expr& part) { return part.can_fail; }) &&
           std::ranges::any_of(resolved::conjuncts(expr), is_possible_key);
}

}  // namespace

Traits Lowering::traits(const ExprPtr& expr) {
    if (const auto known = traits_.find(expr); known != traits_.end()) return known->second;
    Traits result{.deterministic = expr->deterministic,
                  .has_subquery = expr->as<resolved::Subquery>() != nullptr,
                  .has_aggregate = expr->as<resolved::Aggregate>() != nullptr,
                  .reads_column = expr->as<resolved::Column>() != nullptr};
    const auto include = [&](const ExprPtr& child, size_t uses) {
        const Traits part = traits(child);
        result.weight = std::min(kWeightCap, result.weight + uses * part.weight);
        result.deterministic &= part.deterministic;
        result.has_subquery |= part.has_subquery;
        result.has_aggregate |= part.has_aggregate;
        result.reads_column |= part.reads_column;
        result.calls_kernel |= part.calls_kernel;
    };
    const std::vector<size_t> uses = child_uses(*expr);
    for (size_t i = 0; i < uses.size(); ++i) include(expr->children[i], uses[i]);
    if (const auto* aggregate = expr->as<resolved::Aggregate>(); aggregate != nullptr && aggregate->filter) {
        include(aggregate->filter, 1);
    }
    result.calls_kernel |= result.reads_column && (expr->can_fail || expr->as<resolved::KernelCall>() != nullptr);
    return traits_[expr] = result;
}

ExprPtr Lowering::repeated_part(const Expr& expr) {
    const auto worth_naming = [&](const ExprPtr& part) {
        const Traits facts = traits(part);
        return part->as<resolved::Lambda>() == nullptr && !bound_parts_.contains(part.get()) &&
               (!facts.deterministic || facts.weight > kHeavyWeight);
    };
    // Level by level, so that the largest part is found first. Each entry knows the child that it is under.
    std::vector<std::pair<ExprPtr, size_t>> level;
    const std::vector<size_t> uses = child_uses(expr);
    for (size_t i = 0; i < uses.size(); ++i) {
        if (uses[i] == 0 || !worth_naming(expr.children[i])) continue;
        if (uses[i] > 1) return expr.children[i];
        level.emplace_back(expr.children[i], i);
    }
    if (level.size() < 2) return nullptr;
    std::map<const Expr*, size_t> first_seen_under;
    for (size_t depth = 0; depth < kSharingDepth; ++depth) {
        std::vector<std::pair<ExprPtr, size_t>> below;
        for (const auto& [part, child] : level) {
            if (first_seen_under.emplace(part.get(), child).first->second != child) return part;
            for (const ExprPtr& inner : part->children) {
                if (worth_naming(inner)) below.emplace_back(inner, child);
            }
        }
        level = std::move(below);
    }
    return nullptr;
}

std::string Lowering::print(const ExprPtr& expr, const Select& select) {
    scopes_.push_back(&select);
    std::string sql = print(expr);
    scopes_.pop_back();
    return sql;
}

std::string Lowering::print(const ExprPtr& expr) {
    if (const auto bound = bound_parts_.find(expr.get()); bound != bound_parts_.end()) return bound->second;
    const Traits facts = traits(expr);
    const bool may_name = !facts.has_subquery && !facts.has_aggregate;
    if (may_name && lacks_guard(expr)) {
        return print(resolved::native("CASE WHEN NOT $0 THEN false ELSE $0 AND $1 END", expr->children, expr->type));
    }
    const ExprPtr part =
        may_name && (!facts.deterministic || facts.weight > kHeavyWeight) ? repeated_part(*expr) : nullptr;
    if (!part) return print_node(expr);

    // A lambda over a list of one is the only way to name a value in place, where CASE can still skip it.
    const std::string value = print(part);
    const std::string name = bound_parts_[part.get()] = new_name();
    const std::string body = print(expr);
    bound_parts_.erase(part.get());
    return fmt("(list_transform([{}], lambda {}: {})[1])", value, name, body);
}

std::vector<std::string> Lowering::print_all(const Exprs& exprs) {
    std::vector<std::string> texts;
    for (const ExprPtr& expr : exprs) texts.push_back(print(expr));
    return texts;
}

std::string Lowering::print_node(const ExprPtr& expr) {
    return std::visit(Overloaded{
                          [&](const resolved::Literal& node) { return engine::literal_sql(node.value, expr->type); },
                          [&](const resolved::Column& node) { return print_column(node.id); },
                          [&](const resolved::Native& node) { return print_native(*expr, node.pattern); },
                          [&](const resolved::KernelCall& node) { return print_kernel_call(*expr, node); },
                          [&](const resolved::Aggregate&) { return print_aggregate(*expr); },
                          [&](const resolved::Lambda& node) {
                              const std::string parameters = join(node.parameters, ", ", [&](ColumnId id) {
                                  return lambda_parameters_[id] = new_name();
                              });
                              return fmt("lambda {}: {}", parameters, print(expr->children[0]));
                          },
                          [&](const resolved::Subquery& node) { return print_subquery(*expr, node); },
                      },
                      expr->node);
}

std::string Lowering::print_column(ColumnId id) const {
    if (const auto found = lambda_parameters_.find(id); found != lambda_parameters_.end()) return found->second;
    for (const Select* scope : std::views::reverse(scopes_)) {
        if (const auto found = scope->columns.find(id); found != scope->columns.end()) return found->second.sql;
    }
    fail("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
         "An expression reads a column that its input no longer has. Keep the column until it is used.");
}

std::string Lowering::print_native(const Expr& expr, std::string_view pattern) {
    std::vector<std::optional<std::string>> children(expr.children.size());
    const auto child = [&](size_t index) -> const std::string& {
        if (!children.at(index)) children[index] = print(expr.children[index]);
        return *children[index];
    };
    std::string sql = "(";
    const auto fill = [&](std::string_view placeholder) {
        if (placeholder == "T") {
            sql += engine::type_sql(expr.type);
        } else if (placeholder == "*") {
            for (size_t i = 0; i < children.size(); ++i) sql += (i == 0 ? "" : ", ") + child(i);
        } else {
            sql += child(child_index(placeholder));
        }
    };
    scan_pattern(pattern, [&](std::string_view text) { sql += text; }, fill);
    // Given a constant that turns out NULL, the engine's functions give a NULL that has no type.
    const auto may_be_constant_null = [&](const ExprPtr& part) {
        const Traits facts = traits(part);
        const auto* literal = part->as<resolved::Literal>();
        if (literal != nullptr) return literal->value.is_null();
        return !facts.reads_column && !facts.has_aggregate && !facts.has_subquery;
    };
    const bool may_lose_type =
        expr.op == resolved::Op::Other && std::ranges::any_of(expr.children, may_be_constant_null);
    return may_lose_type ? fmt("CAST({}) AS {})", sql, engine::type_sql(expr.type)) : sql + ")";
}

std::string Lowering::print_kernel_call(const Expr& expr, const resolved::KernelCall& call) {
    const std::vector<std::string> arguments = print_all(expr.children);
    if (expr.fingerprint.empty() || !expr.deterministic) return query_.call(call.kernel, arguments);
    // An expression that is written twice gets the same text, so that the engine computes it once.
    std::string& sql = kernel_calls_[{expr.fingerprint + expr.type.to_string(), arguments}];
    if (sql.empty()) sql = query_.call(call.kernel, arguments);
    return sql;
}

std::string Lowering::print_subquery(const Expr& expr, const resolved::Subquery& subquery) {
    using Kind = resolved::Subquery::Kind;
    const Plan& plan = *subquery.plan;
    Demand demand;
    if (subquery.kind != Kind::Exists) {
        ensure(plan.output.size() == 1, "a subquery for a value has one column");
        demand.columns.insert(plan.output[0].id);
    }
    const Select select = lower(plan, demand);
    if (subquery.kind == Kind::Exists) return fmt("(EXISTS ({}))", select.sql({}));
    const std::string sql = select.sql({select.columns.at(plan.output[0].id).sql});
    return subquery.kind == Kind::In ? fmt("({} IN ({}))", print(expr.children.at(0)), sql) : "(" + sql + ")";
}

}  // namespace lochan::lower
