#pragma once

#include "diff/columns.h"
#include "session/session.h"

/// What differs between two versions of a Delta or Iceberg table. It compares the rows themselves, so it needs no
/// change feed, and a commit that only moves rows between files shows no difference.
namespace lochan::diff {

inline constexpr std::string_view kLatest = "latest";

struct Request {
    Name table;
    /// As VERSION AS OF takes them, or kLatest.
    std::string before;
    std::string after;
    /// The columns that identify a row. If empty, a key is looked for.
    std::vector<std::string> key;
};

struct Difference {
    std::vector<ColumnPair> columns;
    /// By which a removed and an added row were taken for one changed row. Empty if none was found, or needed.
    std::vector<std::string> key;
    int64_t added = 0;
    int64_t removed = 0;
    int64_t changed = 0;
    /// `_change_type`, then one column for each of `columns`. First come the changed rows, each as `before` then
    /// `after`, then the `removed` and the `added` ones.
    session::RelationPtr rows;
};

Difference compare(session::Session& session, const Request& request);

}  // namespace lochan::diff
