#include "pipeline/workspace.h"

#include "session/state.h"

namespace lochan::pipeline {

session::Execution Workspace::execution_for(const Query& query) {
    // As a temporary view's, which may call the session's own functions.
    return {execution,
            {.entry = {.settings = query.settings}, .temporary = std::make_shared<session::TemporaryView>()}};
}

table::SnapshotPtr Workspace::snapshot_of(const Name& dataset, Role role) {
    const auto table = observer.table(home.table_name(dataset, role));
    return table ? table->snapshot : nullptr;
}

void Workspace::close_batch(TableVersion table, bool is_commit) {
    auto [writes, files] = staging->take(is_commit);
    if (!writes.empty()) batches.push_back({std::move(table), is_commit, std::move(writes), std::move(files)});
}

void Workspace::make_schema(const Name& dataset) {
    const session::Place place = execution.locate(dataset);
    if (!place.schema.empty() && !place.catalog->find_schema(place.schema))
        place.catalog->create_schema(place.schema, {});
}

}  // namespace lochan::pipeline
