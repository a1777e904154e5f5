#pragma once

#include "iceberg/snapshot.h"

namespace lochan::iceberg {

/// Edits a copy of the current metadata, and notes in `written` the files that only this version of it needs.
using Edit = std::function<void(TableMetadata& next, std::vector<std::string>& written)>;

/// Commits an edit, making it anew whenever another writer comes first. Fails as `Store::swap` does.
MetadataPtr commit_edit(Site& site, const Edit& edit);

/// Refuses format 1, whose manifests Lochan does not write.
void require_writable_format(const TableMetadata& table);

/// Whether an error is that of a commit which another has made wrong.
bool is_conflict(const Error& error);

/// What a transaction took for granted.
struct Premises {
    SnapshotPtr base;
    std::vector<table::Predicate> filters;
    /// It replaces all rows, whatever they are by then.
    bool replaces_rows = false;
    /// Rows that others add are no conflict: the isolation level "snapshot".
    bool ignores_new_rows = false;
};

/// Fails with a conflict unless `staged` can follow `current`, which is later than the base.
void check_rows(const Premises& premises, const Staged& staged, const Snapshot& current);

/// Carries the changes of definition from `base` to `ours` over to `next`, a later version of `base`, or fails with a
/// conflict.
void rebase_definition(const TableMetadata& base, const TableMetadata& ours, TableMetadata& next);

[[noreturn]] void conflict(std::string_view kind, const std::string& location, std::string_view what);

}  // namespace lochan::iceberg
