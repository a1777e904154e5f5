#pragma once

#include "lower/summary.h"
#include "table/snapshot.h"

namespace lochan::session {

/// What a table's log or manifests say of its rows.
class TableSummary : public lower::Summary {
public:
    std::optional<uint64_t> row_count() const override;
    std::optional<Extreme> extreme(size_t position, bool greatest) const override;
    uint64_t stored_bytes() const override;
    bool gains_by_keys(size_t position) const override;

protected:
    virtual const table::Snapshot& summarized() const = 0;
    /// All the files. With `as_read`, an answer will rest on them, so a commit must know that they were read.
    virtual table::Files summarized_files(bool as_read) const = 0;
    /// False if a scan reads the same files whatever its filters.
    virtual bool skips_files() const = 0;
};

}  // namespace lochan::session
