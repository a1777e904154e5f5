#pragma once

#include "plan/relation.h"
#include "session/session.h"

namespace lochan::connect {

/// Runs a relation now, and gives one that stands for its rows. That may be used any number of times in a query, and
/// its columns answer to the same qualifiers and DataFrames as before, as in `joined.cache().select(left["id"])`.
plan::RelationPtr store_rows(session::Session& session, const plan::RelationPtr& relation);

}  // namespace lochan::connect
