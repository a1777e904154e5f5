#pragma once

#include <unordered_set>

#include "delta/log.h"

namespace lochan::delta {

/// All that a transaction asks of the log.
struct Proposal {
    /// nullptr if it creates the table.
    SnapshotPtr base;
    DefinitionPtr definition;
    /// Without the commit's information, and without row ids for new files: both depend on the version that it gets.
    Actions actions;
    /// What it read: rows that pass these filters, in these files.
    std::vector<table::Predicate> filters;
    std::unordered_set<std::string> read_paths;
    bool changes_rows = false;

    bool is_blind_append() const { return filters.empty() && actions.removes.empty(); }
    std::string isolation_level() const;
};

/// Why the proposal cannot follow the commit `version`, which it has not seen; nothing if it can.
std::optional<Error> find_conflict(const Site& site, const Proposal& proposal, int64_t version, const Actions& winner);

/// Writes the next commit, moving on to later versions as other writers take them. Throws only if nothing changed.
table::CommitResult commit(Log& log, const Proposal& proposal, const table::Operation& operation);

}  // namespace lochan::delta
