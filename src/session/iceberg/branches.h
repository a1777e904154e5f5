#pragma once

#include "session/execution.h"

namespace lochan::session {

/// An Iceberg table as seen through a branch: what `t.branch_NAME` stands for. Nothing for any other table.
std::optional<Object> on_branch(Object table, const std::string& branch);

/// What a statement takes for one table: its location, with the branch if it is not the main one.
std::string table_key(const table::Table& table);
std::string table_key(const table::Snapshot& snapshot);

}  // namespace lochan::session
