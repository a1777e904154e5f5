#pragma once

#include "session/session.h"

/// For queries that Lochan writes itself, over relations whose names and columns are the user's.
namespace lochan::session {

/// The query in `text`, in which each of these names stands for its relation.
RelationPtr compose(std::string_view text, const std::map<std::string, RelationPtr>& inputs);

/// The same rows, with the `width` columns named c0, c1 ...
RelationPtr by_position(RelationPtr relation, size_t width);

std::vector<Row> collect(Session& session, const RelationPtr& relation);

}  // namespace lochan::session
