#pragma once

#include "explore/json.h"
#include "session/session.h"

// Each is a file in the lake, `.lochan/queries/ID.json`, so that it goes where the lake goes.
namespace lochan::explore {

/// Each with its `id`, in order of name.
Json list_saved_queries(session::Session& session);

/// Takes `name`, `sql`, `pinned` and `chart`. Without an `id` it makes a new one. Gives the id.
std::string save_query(session::Session& session, const Json& query);

void delete_saved_query(session::Session& session, const std::string& id);

}  // namespace lochan::explore
