#include "iceberg/live_file.h"

#include <set>

#include "base/error.h"

namespace lochan::iceberg {

LiveFile::LiveFile(EntryPtr data, Entries its_deletes) : entry(std::move(data)), deletes(std::move(its_deletes)) {
    path = entry->stored_at();
    size = static_cast<uint64_t>(entry->size);
    // Early importers recorded -1.
    if (entry->rows >= 0) rows = static_cast<uint64_t>(entry->rows);
    masked = !deletes.empty();
    if (deletes.size() == 1 && deletes[0]->is_vector()) masked_rows = static_cast<uint64_t>(deletes[0]->rows);
    partition = entry->partition;
    partitioning_id = entry->spec_id;
}

bool LiveFile::has_same_deletes(const LiveFile& other) const {
    const auto keys = [](const Entries& entries) {
        std::set<std::string> all;
        for (const EntryPtr& each : entries) all.insert(each->key());
        return all;
    };
    return keys(deletes) == keys(other.deletes);
}

const LiveFile& as_live(const table::DataFile& file) {
    const auto* own = dynamic_cast<const LiveFile*>(&file);
    ensure(own != nullptr, "an Iceberg table is given only Iceberg's files");
    return *own;
}

LiveFilePtr as_live(const table::FilePtr& file) { return {file, &as_live(*file)}; }

DeleteIndex::DeleteIndex(const Entries& deletes, const Shapes& shapes) {
    for (const EntryPtr& entry : deletes) {
        if (const std::string* target = entry->only_target()) {
            by_target_[*target].push_back(entry);
        } else if (entry->content == Content::EqualityDeletes && shapes.spec(entry->spec_id).is_unpartitioned()) {
            global_.push_back(entry);
        } else {
            by_partition_[{entry->spec_id, entry->partition}].push_back(entry);
        }
    }
}

Entries DeleteIndex::find(const Entry& data) const {
    Entries found = global_;
    if (const auto own = by_target_.find(data.path); own != by_target_.end()) {
        found.insert(found.end(), own->second.begin(), own->second.end());
    }
    if (const auto shared = by_partition_.find({data.spec_id, data.partition}); shared != by_partition_.end()) {
        found.insert(found.end(), shared->second.begin(), shared->second.end());
    }
    // Positions may be deleted by the commit that adds them; equal rows only by a later one.
    std::erase_if(found, [&](const EntryPtr& entry) {
        return entry->sequence_number < data.sequence_number + (entry->content == Content::EqualityDeletes ? 1 : 0);
    });
    if (std::ranges::any_of(found, &Entry::is_vector)) {
        std::erase_if(found, [](const EntryPtr& entry) {
            return entry->content == Content::PositionDeletes && !entry->is_vector();
        });
    }
    return found;
}

}  // namespace lochan::iceberg
