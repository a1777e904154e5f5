#pragma once

#include "plan/relation.h"

namespace lochan::sql {

/// An inner or left join that keeps, for each left row, only the `count` matches that `order` puts first.
plan::RelationPtr best_matches(plan::Join join, plan::SortKey order, int32_t count);

/// `JOIN ... NEAREST count BY`, least `ranking` first unless `by_similarity`. A NULL ranking is no match.
plan::RelationPtr nearest_join(plan::Join join, const plan::ExprPtr& ranking, bool by_similarity, int64_t count);

}  // namespace lochan::sql
