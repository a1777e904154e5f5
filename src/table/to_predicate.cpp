#include <algorithm>

#include "functions/cast.h"
#include "plan/build.h"
#include "table/predicate.h"

namespace lochan::table {
namespace {

using resolved::ExprPtr;
using resolved::Op;

Predicate unknown() { return {.kind = Predicate::Kind::Unknown}; }
Predicate certainly(bool holds) { return {.kind = holds ? Predicate::Kind::True : Predicate::Kind::False}; }

Op mirrored(Op op) {
    switch (op) {
        case Op::Less: return Op::Greater;
        case Op::LessOrEqual: return Op::GreaterOrEqual;
        case Op::Greater: return Op::Less;
        case Op::GreaterOrEqual: return Op::LessOrEqual;
        default: return op;
    }
}

/// Spark orders all values, NaN too, so the negation of a comparison is a comparison.
Predicate::Kind leaf_kind(Op op, bool negated) {
    switch (op) {
        case Op::Less: return negated ? Predicate::Kind::GreaterOrEqual : Predicate::Kind::Less;
        case Op::LessOrEqual: return negated ? Predicate::Kind::Greater : Predicate::Kind::LessOrEqual;
        case Op::Greater: return negated ? Predicate::Kind::LessOrEqual : Predicate::Kind::Greater;
        case Op::GreaterOrEqual: return negated ? Predicate::Kind::Less : Predicate::Kind::GreaterOrEqual;
        case Op::StartsWith: return negated ? Predicate::Kind::NotStartsWith : Predicate::Kind::StartsWith;
        default: return negated ? Predicate::Kind::NotIn : Predicate::Kind::In;
    }
}

bool same_type(const Type& a, const Type& b) { return a == b || (a.is(TypeKind::String) && b.is(TypeKind::String)); }

class Translator {
public:
    Translator(std::span<const resolved::ColumnId> columns,
               const std::function<std::optional<Value>(const ExprPtr&)>& evaluate)
        : columns_(columns), evaluate_(evaluate) {}

    /// For the rows on which `expr` is true, or, if `negated`, false.
    Predicate translate(const ExprPtr& expr, bool negated) const {
        switch (expr->op) {
            case Op::And:
            case Op::Or: return connective(*expr, negated);
            case Op::Not: return translate(expr->children[0], !negated);
            case Op::IsNull: return null_test(expr->children[0], !negated);
            case Op::IsNotNull: return null_test(expr->children[0], negated);
            case Op::In: return membership(*expr, negated);
            case Op::StartsWith: return comparison(expr->op, expr->children[0], expr->children[1], negated);
            case Op::Equal:
            case Op::NullSafeEqual:
            case Op::Less:
            case Op::LessOrEqual:
            case Op::Greater:
            case Op::GreaterOrEqual:
                if (operand(expr->children[0]))
                    return comparison(expr->op, expr->children[0], expr->children[1], negated);
                return comparison(mirrored(expr->op), expr->children[1], expr->children[0], negated);
            default: return plain_boolean(expr, negated);
        }
    }

private:
    struct Operand {
        ColumnPath path;
        /// The column's own type, under any cast.
        Type type;
    };

    std::optional<ColumnPath> path_of(const ExprPtr& expr) const {
        if (const auto* column = expr->as<resolved::Column>()) {
            const auto found = std::ranges::find(columns_, column->id);
            if (found == columns_.end()) return std::nullopt;
            return ColumnPath{static_cast<size_t>(found - columns_.begin())};
        }
        if (expr->op != Op::GetField) return std::nullopt;
        auto path = path_of(expr->children[0]);
        if (path) path->push_back(expr->field_index);
        return path;
    }

    std::optional<Operand> operand(const ExprPtr& expr) const {
        if (expr->op == Op::Cast) {
            const Type& from = expr->children[0]->type;
            const bool widens =
                from.is_numeric() && expr->type.is_numeric() && functions::is_lossless_cast(from, expr->type);
            return widens || same_type(from, expr->type) ? operand(expr->children[0]) : std::nullopt;
        }
        auto path = path_of(expr);
        if (!path || expr->type.is_nested() || expr->type.is(TypeKind::Variant)) return std::nullopt;
        return Operand{std::move(*path), expr->type};
    }

    std::optional<Value> constant(const ExprPtr& expr) const {
        if (const auto* literal = expr->as<resolved::Literal>()) return literal->value;
        return evaluate_ && resolved::is_constant(expr) ? evaluate_(expr) : std::nullopt;
    }

    /// The constant as a value of `type`, if that holds it exactly.
    std::optional<Value> constant_as(const ExprPtr& expr, const Type& type) const {
        auto value = constant(expr);
        if (!value || value->is_null() || same_type(expr->type, type)) return value;
        if (!expr->type.is_numeric() || !type.is_numeric()) return std::nullopt;
        const functions::Context context;
        const Value narrow = functions::cast_value(context, *value, expr->type, type, functions::CastMode::Try);
        if (narrow.is_null()) return std::nullopt;
        const Value back = functions::cast_value(context, narrow, type, expr->type, functions::CastMode::Try);
        return back == *value ? std::optional(narrow) : std::nullopt;
    }

    Predicate connective(const resolved::Expr& expr, bool negated) const {
        std::vector<Predicate> parts;
        for (const ExprPtr& child : expr.children) parts.push_back(translate(child, negated));
        return (expr.op == Op::And) != negated ? Predicate::all_of(std::move(parts))
                                               : Predicate::any_of(std::move(parts));
    }

    Predicate null_test(const ExprPtr& expr, bool wants_null) const {
        const auto column = operand(expr);
        if (!column) return unknown();
        return {.kind = wants_null ? Predicate::Kind::IsNull : Predicate::Kind::IsNotNull, .column = column->path};
    }

    Predicate comparison(Op op, const ExprPtr& left, const ExprPtr& right, bool negated) const {
        const auto column = operand(left);
        const auto value = column ? constant_as(right, column->type) : std::nullopt;
        if (!column || !value) return unknown();
        if (op == Op::NullSafeEqual && value->is_null()) return null_test(left, !negated);
        Predicate leaf = Predicate::compare(leaf_kind(op, negated), column->path, *value);
        if (op == Op::NullSafeEqual && negated) return Predicate::any_of({null_test(left, true), std::move(leaf)});
        return leaf;
    }

    Predicate membership(const resolved::Expr& expr, bool negated) const {
        const auto column = operand(expr.children[0]);
        if (!column || expr.children.size() < 2) return unknown();
        std::vector<Value> values;
        for (const ExprPtr& item : std::span(expr.children).subspan(1)) {
            auto value = constant_as(item, column->type);
            if (!value) return unknown();
            if (negated && value->is_null()) return certainly(false);
            values.push_back(std::move(*value));
        }
        Predicate leaf = Predicate::in(column->path, std::move(values));
        if (negated) leaf.kind = Predicate::Kind::NotIn;
        return leaf;
    }

    Predicate plain_boolean(const ExprPtr& expr, bool negated) const {
        if (!expr->type.is(TypeKind::Boolean)) return unknown();
        if (const auto column = operand(expr)) return Predicate::compare(Predicate::Kind::In, column->path, !negated);
        const auto value = constant(expr);
        return value ? certainly(!value->is_null() && value->as_bool() != negated) : unknown();
    }

    std::span<const resolved::ColumnId> columns_;
    const std::function<std::optional<Value>(const ExprPtr&)>& evaluate_;
};

}  // namespace

Predicate to_predicate(std::span<const ExprPtr> conjuncts, std::span<const resolved::ColumnId> columns,
                       const std::function<std::optional<Value>(const ExprPtr&)>& constant_value) {
    const Translator translator(columns, constant_value);
    std::vector<Predicate> parts;
    for (const ExprPtr& conjunct : conjuncts) parts.push_back(translator.translate(conjunct, false));
    return Predicate::all_of(std::move(parts));
}

}  // namespace lochan::table
