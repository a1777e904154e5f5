#include "sql/best_matches.h"

namespace lochan::sql {

plan::RelationPtr best_matches(plan::Join join, plan::SortKey order, int32_t count) {
    if (join.kind != plan::JoinKind::Inner && join.kind != plan::JoinKind::Left) {
        fail("NEAREST_BY_JOIN.UNSUPPORTED_JOIN_TYPE", "A join with the nearest rows must be INNER or LEFT OUTER.");
    }
    const std::string row = "__left_row";
    const std::string place = "__match_place";
    const plan::ExprPtr number = plan::call("monotonically_increasing_id", {});
    join.left = plan::make_relation(plan::WithColumns{join.left, {plan::alias(number, row)}});
    const plan::ExprPtr ranking = plan::make_expr(
        plan::Call{.name = {"row_number"}, .window = plan::Window{{plan::column({row})}, {std::move(order)}}});
    const plan::RelationPtr ranked =
        plan::make_relation(plan::WithColumns{plan::make_relation(std::move(join)), {plan::alias(ranking, place)}});
    const plan::RelationPtr best =
        plan::filter(ranked, plan::call("<=", {plan::column({place}), plan::int_literal(count)}));
    return plan::make_relation(plan::DropColumns{best, {row, place}});
}

plan::RelationPtr nearest_join(plan::Join join, const plan::ExprPtr& ranking, bool by_similarity, int64_t count) {
    constexpr int64_t kMostMatches = 100'000;
    if (count < 1 || count > kMostMatches) {
        fail("NEAREST_BY_JOIN.NUM_RESULTS_OUT_OF_RANGE", "NEAREST takes from 1 to {} rows, not {}.", kMostMatches,
             count);
    }
    join.condition = plan::call("isnotnull", {ranking});
    return best_matches(std::move(join), {ranking, by_similarity, false}, static_cast<int32_t>(count));
}

}  // namespace lochan::sql
