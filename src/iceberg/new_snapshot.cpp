#include "iceberg/new_snapshot.h"

#include <random>

#include "iceberg/summary.h"

namespace lochan::iceberg {
namespace {

int64_t new_snapshot_id(const TableMetadata& table) {
    std::random_device random;
    for (;;) {
        const int64_t id = std::uniform_int_distribution<int64_t>(1, INT64_MAX)(random);
        if (!table.find_snapshot(id)) return id;
    }
}

/// Entries can share a manifest if they agree on these: whether they are deletes, and their spec.
using ManifestKind = std::pair<bool, int32_t>;

ManifestKind kind_of(const Manifest& manifest) { return {manifest.holds_deletes, manifest.spec_id}; }

class SnapshotWriter {
public:
    SnapshotWriter(Site& site, const TableMetadata& table, const SnapshotChanges& changes, SnapshotRecord& record,
                   std::vector<std::string>& written)
        : site_(site), table_(table), changes_(changes), record_(record), written_(written) {
        constexpr int64_t kDefaultManifestBytes = int64_t{8} << 20U;
        target_bytes_ = lookup_int(table.properties, "commit.manifest.target-size-bytes", kDefaultManifestBytes);
    }

    void write(const RecordPtr& parent) {
        kept_ = site_.manifests(parent);
        std::erase_if(kept_, [](const Manifest& manifest) { return !manifest.may_have_live_files(); });
        const size_t inherited = kept_.size();
        for (const EntryPtr& entry : changes_.added) stage(*entry, Status::Added);
        find_oldest_data();
        const std::set<ManifestKind> crowded = crowded_kinds();
        std::erase_if(kept_, [&](const Manifest& manifest) {
            const bool merges =
                changes_.rewrites_manifests || (crowded.contains(kind_of(manifest)) && is_small(manifest));
            return take_apart(manifest, merges || !manifest.has_counts);
        });
        ensure(std::ranges::count_if(removed_,
                                     [&](const EntryPtr& entry) { return changes_.removed.contains(entry->key()); }) >=
                   std::ssize(changes_.removed),
               "a commit removes only files that the table has");

        Manifests manifests = write_manifests();
        record_.summary = summarize_changes(changes_.added, removed_, parent);
        record_.summary.insert({{"manifests-created", std::to_string(manifests.size())},
                                {"manifests-kept", std::to_string(kept_.size())},
                                {"manifests-replaced", std::to_string(inherited - kept_.size())}});
        record_.summary.insert(changes_.summary.begin(), changes_.summary.end());
        manifests.insert(manifests.end(), kept_.begin(), kept_.end());
        std::ranges::stable_sort(manifests, {}, &Manifest::holds_deletes);
        if (table_.format_version >= kLineageVersion) assign_row_ids(manifests);
        record_.manifest_list = fmt("{}/metadata/snap-{}-1-{}.avro", site_.home(table_), record_.id, commit_id_);
        site_.write_file(record_.manifest_list, encode_manifest_list(manifests, record_, table_.format_version),
                         written_);
    }

private:
    void stage(Entry entry, Status status) {
        entry.status = status;
        if (status != Status::Existing) entry.snapshot_id = record_.id;
        if (status == Status::Added) entry.file_sequence_number = entry.sequence_number = record_.sequence_number;
        const ManifestKind kind{entry.content != Content::Data, entry.spec_id};
        staged_[kind].push_back(std::make_shared<Entry>(std::move(entry)));
    }

    /// Deletes older than every data file that stays apply to nothing, and go too.
    void find_oldest_data() {
        if (changes_.removed.empty() || std::ranges::none_of(kept_, &Manifest::holds_deletes)) return;
        oldest_data_ = record_.sequence_number;
        for (const EntryPtr& entry : site_.live_entries(kept_, table_.shapes)) {
            if (entry->content == Content::Data && !changes_.removed.contains(entry->key()))
                oldest_data_ = std::min(oldest_data_, entry->sequence_number);
        }
    }

    bool is_removed(const Entry& entry) const {
        return changes_.removed.contains(entry.key()) ||
               (entry.content != Content::Data && entry.sequence_number < oldest_data_);
    }

    bool is_small(const Manifest& manifest) const { return manifest.length < target_bytes_ / 2; }

    /// Those with so many small manifests that they are merged.
    std::set<ManifestKind> crowded_kinds() const {
        constexpr int64_t kDefaultCrowd = 100;
        std::set<ManifestKind> crowded;
        if (!lookup_bool(table_.properties, "commit.manifest-merge.enabled", true)) return crowded;
        const int64_t crowd = lookup_int(table_.properties, "commit.manifest.min-count-to-merge", kDefaultCrowd);
        std::map<ManifestKind, int64_t> counts;
        for (const Manifest& manifest : kept_) {
            if (is_small(manifest) && ++counts[kind_of(manifest)] + 1 >= crowd) crowded.insert(kind_of(manifest));
        }
        return crowded;
    }

    /// Stages a manifest's entries for a new one, if any is removed or `always`.
    bool take_apart(const Manifest& manifest, bool always) {
        if (!always && changes_.removed.empty()) return false;
        const auto entries = site_.entries(manifest, table_.shapes);
        if (!always && std::ranges::none_of(
                           *entries, [&](const EntryPtr& entry) { return entry->is_live() && is_removed(*entry); }))
            return false;
        for (const EntryPtr& entry : *entries) {
            if (!entry->is_live()) continue;
            if (is_removed(*entry)) removed_.push_back(entry);
            stage(*entry, is_removed(*entry) ? Status::Deleted : Status::Existing);
        }
        return true;
    }

    Manifests write_manifests() {
        // A rough size of a compressed entry is enough to keep manifests near their target.
        constexpr size_t kBytesPerEntry = 100;
        constexpr size_t kBytesPerColumn = 20;
        Manifests manifests;
        for (auto& [kind, entries] : staged_) {
            if (changes_.rewrites_manifests) std::ranges::stable_sort(entries, {}, &Entry::partition);
            const size_t most = 1 + static_cast<size_t>(target_bytes_) /
                                        (kBytesPerEntry + kBytesPerColumn * entries[0]->metrics.size());
            for (size_t first = 0; first < entries.size(); first += most) {
                const auto part = std::span(entries).subspan(first, std::min(most, entries.size() - first));
                Manifest manifest{
                    .path = fmt("{}/metadata/{}-m{}.avro", site_.home(table_), commit_id_, manifests.size()),
                    .spec_id = kind.second,
                    .holds_deletes = kind.first,
                    .sequence_number = record_.sequence_number,
                    .snapshot_id = record_.id};
                site_.write_file(manifest.path, encode_manifest({part.begin(), part.end()}, manifest, table_),
                                 written_);
                manifests.push_back(std::move(manifest));
            }
        }
        return manifests;
    }

    void assign_row_ids(Manifests& manifests) {
        int64_t next = table_.next_row_id;
        for (Manifest& manifest : manifests) {
            if (manifest.holds_deletes || manifest.first_row_id) continue;
            manifest.first_row_id = next;
            next += manifest.rows_with(Status::Added) + manifest.rows_with(Status::Existing);
        }
        record_.first_row_id = table_.next_row_id;
        record_.added_rows = next - table_.next_row_id;
    }

    Site& site_;
    const TableMetadata& table_;
    const SnapshotChanges& changes_;
    SnapshotRecord& record_;
    std::vector<std::string>& written_;
    std::string commit_id_ = random_uuid();
    int64_t target_bytes_;
    int64_t oldest_data_ = 0;
    Manifests kept_;
    std::map<ManifestKind, Entries> staged_;
    Entries removed_;
};

}  // namespace

void add_snapshot(Site& site, TableMetadata& table, const RecordPtr& parent, const std::string& branch,
                  const SnapshotChanges& changes, std::vector<std::string>& written) {
    SnapshotRecord record{.id = new_snapshot_id(table),
                          .parent_id = parent ? std::optional(parent->id) : std::nullopt,
                          .sequence_number = ++table.last_sequence_number,
                          .timestamp_ms = table.last_updated_ms,
                          .operation = changes.operation,
                          .schema_id = table.shapes.current_schema_id};
    SnapshotWriter(site, table, changes, record, written).write(parent);
    table.next_row_id += record.added_rows.value_or(0);
    table.snapshots.push_back(std::make_shared<SnapshotRecord>(std::move(record)));
    table.move_branch(branch, table.snapshots.back()->id);
}

}  // namespace lochan::iceberg
