#pragma once

#include <functional>

#include "session/session.h"
#include "table/damage.h"

/// `lochan check`: finds damage in tables, and tells how to recover from it.
namespace lochan::check {

struct Report {
    /// A table's, or a schema's if its own records are damaged. As SQL takes it.
    std::string name;
    table::Damages damages;
    /// Of the latest version, as far as it could be read.
    uint64_t files = 0;
    uint64_t rows = 0;
};

/// Reads all of a table's metadata, and every value of its latest version. It changes nothing.
Report check_table(session::Session& session, const Name& name);

/// Checks each Delta and Iceberg table in the lake, and the records of its other objects. The session's `warn` is told
/// of folders that hold data files and no table.
void check_lake(session::Session& session, const std::function<void(const Report&)>& report);

/// Commits a version without the data files that cannot be read, and gives their paths. RESTORE takes it back.
std::vector<std::string> drop_unreadable_files(session::Session& session, const Name& name);

}  // namespace lochan::check
