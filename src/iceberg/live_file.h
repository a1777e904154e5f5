#pragma once

#include "iceberg/manifest.h"
#include "table/data_file.h"
#include "table/row_set.h"

namespace lochan::iceberg {

/// A data file in one snapshot, with the deletes that apply to it there.
struct LiveFile : table::DataFile {
    LiveFile(EntryPtr data, Entries its_deletes);

    EntryPtr entry;
    Entries deletes;
    /// All the positions deleted so far, in a transaction that has masked the file and not yet committed.
    std::shared_ptr<const table::RowSet> staged_mask;

    bool has_same_deletes(const LiveFile& other) const;
};

using LiveFilePtr = std::shared_ptr<const LiveFile>;

const LiveFile& as_live(const table::DataFile& file);
LiveFilePtr as_live(const table::FilePtr& file);

/// Finds, among the live delete files of a snapshot, those that apply to a data file.
class DeleteIndex {
public:
    DeleteIndex(const Entries& deletes, const Shapes& shapes);

    Entries find(const Entry& data) const;

private:
    std::map<std::string, Entries> by_target_;
    std::map<std::pair<int32_t, Row>, Entries> by_partition_;
    Entries global_;
};

}  // namespace lochan::iceberg
