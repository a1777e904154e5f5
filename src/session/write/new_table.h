#pragma once

#include "plan/statement.h"
#include "session/execution.h"

namespace lochan::session {

/// Where a statement will make or replace a table.
struct NewTable {
    /// In full; for a path, the format and the path.
    Name name;
    /// Absent for a path.
    std::optional<Place> place;
    /// In lower case.
    std::string format;
    /// Set for a path or an external table.
    std::optional<std::string> location;
    /// The table that the name stands for now.
    std::optional<Object> existing;
    bool may_replace = false;
};

/// Checks the name against `mode`. Nothing if IF NOT EXISTS leaves nothing to do. `format` may be empty, for that of
/// the table being replaced or the default.
std::optional<NewTable> place_new_table(Execution& execution, const Name& name, plan::CreateMode mode,
                                        const std::string& format, const std::optional<std::string>& location);

/// For Delta and Iceberg: a transaction that creates the table, or replaces all of the existing one.
std::unique_ptr<table::Transaction> begin_new_table(Execution& execution, const NewTable& table,
                                                    table::Metadata metadata);

/// VACUUM would take the files in a table's folder for its own.
void require_empty_location(Execution& execution, const NewTable& table, bool has_columns);

/// After the commit that made a table in the catalog's own place: fails if a view has taken the name meanwhile.
void require_name_kept(const Place& place);

/// After the commit: gives an external table its name, and makes sure of any other's.
void name_new_table(const NewTable& table);

[[noreturn]] void fail_exists(const Name& name);

}  // namespace lochan::session
