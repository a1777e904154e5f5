#include "table/predicate.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "plan/build.h"

namespace lochan::table {
namespace {

using resolved::ExprPtr;
using resolved::Op;
using Kind = Predicate::Kind;

constexpr resolved::ColumnId kColumn = 7;

ExprPtr call(Op op, resolved::Exprs children) {
    return resolved::with_op(resolved::native("", std::move(children), TypeKind::Boolean), op);
}

/// SQL's three-valued logic, for a table of one column.
Value evaluate(const ExprPtr& expr, const Value& cell) {
    if (const auto* literal = expr->as<resolved::Literal>()) return literal->value;
    if (expr->as<resolved::Column>() != nullptr) return cell;
    Row values;
    for (const ExprPtr& child : expr->children) values.push_back(evaluate(child, cell));
    const Value& a = values.front();
    const Value& b = values.back();
    const bool has_null = std::ranges::count(values, Value()) != 0;
    const auto strict = [&](bool result) { return has_null ? Value() : Value(result); };
    switch (expr->op) {
        case Op::And: return a == false || b == false ? false : strict(true);
        case Op::Or: return a == true || b == true ? true : strict(false);
        case Op::Not: return strict(a == false);
        case Op::IsNull: return has_null;
        case Op::IsNotNull: return !has_null;
        case Op::NullSafeEqual: return a == b;
        case Op::Equal: return strict(a == b);
        case Op::Less: return strict(a < b);
        case Op::LessOrEqual: return strict(a <= b);
        case Op::Greater: return strict(a > b);
        case Op::GreaterOrEqual: return strict(a >= b);
        case Op::In: return !a.is_null() && std::ranges::count(values, a) > 1 ? true : strict(false);
        default: return has_null ? Value() : Value(a.as_string().starts_with(b.as_string()));
    }
}

struct Generator {
    std::mt19937 random;
    Type type;
    Row pool;

    const Value& value() { return pool[random() % pool.size()]; }

    ExprPtr condition(int depth) {
        const ExprPtr column = resolved::column(kColumn, {"x", type});
        const auto constant = [&] { return resolved::constant(value(), type); };
        const auto op = static_cast<Op>(1 + random() % static_cast<int>(Op::StartsWith));
        switch (op) {
            case Op::And:
            case Op::Or: return depth == 0 ? condition(0) : call(op, {condition(depth - 1), condition(depth - 1)});
            case Op::Not: return call(op, {condition(depth)});
            case Op::IsNull:
            case Op::IsNotNull: return call(op, {column});
            case Op::In: return call(op, {column, constant(), constant()});
            case Op::StartsWith: return type.is(TypeKind::String) ? call(op, {column, constant()}) : condition(depth);
            default: return random() % 2 == 0 ? call(op, {column, constant()}) : call(op, {constant(), column});
        }
    }
};

ColumnRange range_of(const Row& cells, const Type& type) {
    ColumnRange range{.may_have_null = false, .may_have_value = false};
    for (const Value& cell : cells) {
        (cell.is_null() ? range.may_have_null : range.may_have_value) = true;
        if (cell.is_null()) continue;
        if (type.is_floating() && std::isnan(cell.as_double())) {
            range.may_have_nan = true;
            continue;
        }
        if (range.lower.is_null() || cell < range.lower) range.lower = cell;
        if (cell > range.upper) range.upper = cell;
    }
    return range;
}

void check_verdicts(Generator generator) {
    std::map<Match, int> verdicts;
    for (int round = 0; round < 3000; ++round) {
        const Row cells{generator.value(), generator.value()};
        ColumnRange range = range_of(cells, generator.type);
        if (round % 7 == 0) (round % 2 == 0 ? range.lower : range.upper) = Value();
        const ExprPtr condition = generator.condition(2);
        const Predicate predicate = to_predicate(std::array{condition}, std::array{kColumn});
        const Match verdict = match(predicate, [&](const ColumnPath&) -> const ColumnRange& { return range; });
        ++verdicts[verdict];
        if (verdict == Match::SomeRows) continue;
        for (const Value& cell : cells)
            ASSERT_EQ(evaluate(condition, cell) == true, verdict == Match::AllRows) << "round " << round;
    }
    EXPECT_GT(verdicts[Match::NoRow], 500);
    EXPECT_GT(verdicts[Match::AllRows], 200);
}

TEST(Predicate, IsNeverWrongAboutDoubles) {
    check_verdicts({std::mt19937(1), TypeKind::Double, {Value(), std::nan(""), -HUGE_VAL, -0.0, 0.0, 1.5, HUGE_VAL}});
}

TEST(Predicate, IsNeverWrongAboutStrings) {
    check_verdicts({std::mt19937(2), TypeKind::String, {Value(), "", "a", "ab", "abc", "b", "é"}});
}

TEST(Predicate, LooksThroughAWideningCastOnlyForValuesThatFit) {
    const ExprPtr wide = resolved::with_op(
        resolved::native("", {resolved::column(kColumn, {"x", TypeKind::Int})}, TypeKind::Double), Op::Cast);
    const auto less_than = [&](double limit) {
        return to_predicate(std::array{call(Op::Less, {wide, resolved::constant(limit, TypeKind::Double)})},
                            std::array{kColumn});
    };
    EXPECT_EQ(less_than(2.0).values, Row{2});
    EXPECT_EQ(less_than(2.5).kind, Kind::Unknown);
    EXPECT_EQ(less_than(1e12).kind, Kind::Unknown);
}

}  // namespace
}  // namespace lochan::table
