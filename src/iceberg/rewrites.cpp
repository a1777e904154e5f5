#include "iceberg/rewrites.h"

#include "iceberg/commit.h"
#include "iceberg/deletes.h"
#include "iceberg/new_snapshot.h"

namespace lochan::iceberg {

Rewritten rewrite_position_deletes(const SitePtr& site, const SnapshotPtr& base, int64_t fewest_files) {
    const TableMetadata& table = *base->table();
    std::map<std::pair<int32_t, Row>, Entries> partitions;
    for (const EntryPtr& entry : site->live_entries(site->manifests(base->record()), table.shapes)) {
        if (entry->content == Content::PositionDeletes) partitions[{entry->spec_id, entry->partition}].push_back(entry);
    }
    std::erase_if(partitions, [&](const auto& partition) { return std::ssize(partition.second) < fewest_files; });
    if (partitions.empty()) return {};

    Rewritten done;
    SnapshotChanges changes{.operation = "replace"};
    for (const auto& [partition, entries] : partitions) {
        for (const EntryPtr& entry : entries) {
            changes.removed.insert(entry->key());
            ++done.removed_files;
            done.removed_bytes += entry->stored_bytes();
        }
    }
    std::vector<LiveFilePtr> files;
    for (const table::FilePtr& file : base->all_files()) {
        if (file->masked && partitions.contains({file->partitioning_id, file->partition}))
            files.push_back(as_live(file));
    }
    std::vector<table::RowSet> deleted = read_position_deletes(*site, files);
    std::vector<LiveFilePtr> masked;
    for (size_t i = 0; i < files.size(); ++i) {
        if (deleted[i].size() == 0) continue;
        auto file = std::make_shared<LiveFile>(*files[i]);
        file->staged_mask = std::make_shared<table::RowSet>(std::move(deleted[i]));
        masked.push_back(std::move(file));
    }
    commit_edit(*site, [&](TableMetadata& next, std::vector<std::string>& written) {
        const RecordPtr head = next.head(base->branch());
        if (!head || head->id != base->version()) conflict("WRITE", site->location(), "committed");
        changes.added = write_masks(*site, next, masked, written);
        add_snapshot(*site, next, head, base->branch(), changes, written);
    });
    done.added_files = std::ssize(changes.added);
    for (const EntryPtr& entry : changes.added) done.added_bytes += entry->stored_bytes();
    return done;
}

Rewritten rewrite_manifests(Site& site) {
    std::set<std::pair<bool, int32_t>> kinds;
    const Manifests before = site.manifests(site.current()->head());
    for (const Manifest& manifest : before) kinds.emplace(manifest.holds_deletes, manifest.spec_id);
    if (kinds.size() == before.size()) return {};
    Properties summary;
    commit_edit(site, [&](TableMetadata& next, std::vector<std::string>& written) {
        require_writable_format(next);
        add_snapshot(site, next, next.head(), kMainBranch, {.operation = "replace", .rewrites_manifests = true},
                     written);
        summary = next.head()->summary;
    });
    return {lookup_int(summary, "manifests-replaced", 0), lookup_int(summary, "manifests-created", 0)};
}

}  // namespace lochan::iceberg
