#pragma once

#include "explore/json.h"
#include "session/session.h"

namespace lochan::explore {

/// For each column: its NULLs, distinct values, bounds and mean, and a histogram or its commonest values. Past a
/// million rows these are of a random sample of about that many.
Json profile(session::Session& session, const Name& name);

}  // namespace lochan::explore
