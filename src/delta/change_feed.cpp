#include "delta/change_feed.h"

#include <algorithm>

#include "delta/deletion_vector.h"
#include "delta/evolution.h"
#include "delta/history.h"
#include "delta/paths.h"
#include "functions/calendar.h"

namespace lochan::delta {
namespace {

using table::VersionBound;

int64_t version_at(const Site& site, const Timeline& timeline, VersionBound bound, bool is_first) {
    if (bound.kind == VersionBound::Kind::Version) return bound.value;
    const auto next = timeline.first_at_or_after(bound.value);
    if (!next) {
        if (!is_first && site.is_set("spark.databricks.delta.changeDataFeed.timestampOutOfRange.enabled", false))
            return INT64_MAX;
        fail("DELTA_TIMESTAMP_GREATER_THAN_COMMIT", "The table has no commit at or after {}. Give an earlier time.",
             time_text(site, bound.value));
    }
    return is_first ? *next : timeline.last_at_or_before(bound.value).value_or(-1);
}

/// Whether files written under the fields `old` give their values under `fields`.
bool is_readable_as(const Schema& old, const Schema& fields) {
    return std::ranges::all_of(old, [&](const Field& before) {
        const auto position = find_stored_field(fields, before.stored_name());
        if (!position || fields[*position].name != before.name) return false;
        const Type& type = fields[*position].type;
        if (type.kind() != before.type.kind()) return before.type.is(TypeKind::Null) || is_widening(before.type, type);
        if (type.is(TypeKind::Decimal)) return is_widening(before.type, type);
        return is_readable_as(before.type.children(), type.children());
    });
}

/// Other writers' MERGE may rewrite files without changing a row, and then writes no change files either.
bool is_idle_merge(const Actions& actions) {
    if (!actions.info || actions.info->entry.operation != "MERGE") return false;
    return std::ranges::all_of(std::array{"numTargetRowsInserted", "numTargetRowsUpdated", "numTargetRowsDeleted"},
                               [&](const char* metric) { return lookup(actions.info->entry.metrics, metric) == "0"; });
}

/// Gathers the files of a range of commits into one scan, whose last three columns say what happened and when.
class FeedScan {
public:
    FeedScan(Log& log, const Snapshot& snapshot)
        : log_(log), site_(*log.site()), definition_(snapshot.definition()), columns_(snapshot.all_columns()) {
        scan_.columns = definition_.scanned_columns(columns_);
        scan_.columns.insert(scan_.columns.end(), {{"_change_type", TypeKind::String},
                                                   {"_commit_version", TypeKind::Long},
                                                   {"_commit_timestamp", TypeKind::Timestamp}});
    }

    void add_commit(const Actions& actions, int64_t version, int64_t time_ms) {
        version_ = version;
        time_ms_ = time_ms;
        for (const FileAction& file : actions.change_files) add_file(file, nullptr, {});
        if (!actions.change_files.empty() || is_idle_merge(actions)) return;

        std::map<std::string, const FileAction*> removed;
        for (const FileAction& file : actions.removes) {
            if (file.changes_data) removed[resolve_path(site_.location, file.path)] = &file;
        }
        for (const FileAction& file : actions.adds) {
            if (!file.changes_data) continue;
            if (const auto before = removed.extract(resolve_path(site_.location, file.path))) {
                add_difference(*before.mapped(), file);
            } else {
                add_whole(file, "insert");
            }
        }
        for (const auto& [path, file] : removed)
            add_whole(file->has_partition_values ? *file : as_added(path), "delete");
    }

    const parquet::Scan& scan() const { return scan_; }

private:
    std::shared_ptr<const RowSet> deleted_rows(const FileAction& file) const {
        return std::make_shared<RowSet>(read_vector(site_, file.vector));
    }

    void add_whole(const FileAction& file, const char* change) {
        std::function<bool(uint64_t)> is_left_out;
        if (file.vector) is_left_out = [deleted = deleted_rows(file)](uint64_t row) { return deleted->contains(row); };
        add_file(file, change, std::move(is_left_out));
    }

    /// A file that only got another deletion vector.
    void add_difference(const FileAction& removed, const FileAction& added) {
        const auto before = deleted_rows(removed);
        const auto after = deleted_rows(added);
        if (added.vector)
            add_file(added, "delete", [=](uint64_t row) { return !after->contains(row) || before->contains(row); });
        if (removed.vector)
            add_file(added, "insert", [=](uint64_t row) { return !before->contains(row) || after->contains(row); });
    }

    /// With no `change`, the file itself holds each row's.
    void add_file(const FileAction& action, const char* change, std::function<bool(uint64_t)> is_left_out) {
        parquet::ScanFile file = to_scan_file(definition_, *make_live_file(site_, definition_, action), columns_);
        if (!site_.storage().stat(file.path)) {
            fail("DELTA_MISSING_CHANGE_DATA",
                 "The changes of version {} are gone, perhaps by VACUUM: {} is missing. Start at a later version.",
                 version_, file.path);
        }
        if (change != nullptr) file.constants[columns_.size()] = change;
        file.constants[columns_.size() + 1] = version_;
        file.constants[columns_.size() + 2] = time_ms_ * functions::kMicrosPerMilli;
        file.is_deleted = std::move(is_left_out);
        scan_.files.push_back(std::move(file));
    }

    /// Old writers' `remove` lacks the partition values.
    FileAction as_added(const std::string& path) {
        if (!previous_ || previous_->version() != version_ - 1) previous_ = log_.at_version(version_ - 1);
        for (const LiveFilePtr& file : previous_->state().files) {
            if (file->path == path) return file->action;
        }
        fail("DELTA_REMOVE_FILE_CDC_MISSING_EXTENDED_METADATA", "Version {} removes {}, which was not in the table.",
             version_, path);
    }

    Log& log_;
    const Site& site_;
    const Definition& definition_;
    std::vector<size_t> columns_;
    parquet::Scan scan_;
    int64_t version_ = 0;
    int64_t time_ms_ = 0;
    SnapshotPtr previous_;
};

void require_feed(const Definition& at_version, int64_t version, const Definition& shown,
                  std::string_view mismatch_class) {
    if (!at_version.has_change_feed()) {
        fail("DELTA_MISSING_CHANGE_DATA",
             "Version {} recorded no changes. They are recorded once the table property 'delta.enableChangeDataFeed' "
             "is 'true'.",
             version);
    }
    if (!is_readable_as(at_version.schema(), shown.schema()) ||
        at_version.action.partition_columns != shown.action.partition_columns) {
        fail(mismatch_class,
             "Columns were dropped, renamed or retyped after version {}. Read the changes before and after that apart.",
             version);
    }
}

}  // namespace

table::ChangeFeed read_change_feed(Log& log, VersionBound first_bound, std::optional<VersionBound> last_bound) {
    const Site& site = *log.site();
    const SnapshotPtr latest = log.latest();
    const Timeline timeline(site, latest->definition());
    const int64_t first = version_at(site, timeline, first_bound, true);
    const int64_t asked_last = last_bound ? version_at(site, timeline, *last_bound, false) : INT64_MAX;
    if (asked_last < first)
        fail("DELTA_INVALID_CDC_RANGE", "The range of changes ends at version {}, before its start, {}.", asked_last,
             first);
    if (first > latest->version()) {
        fail("DELTA_CDC_START_VERSION_AFTER_LATEST", "The changes start at version {}, and the latest is {}.", first,
             latest->version());
    }
    const int64_t last = std::min(asked_last, latest->version());
    const SnapshotPtr shown = latest->definition().mapping == Mapping::None ? latest : log.at_version(last);
    std::vector<Actions> commits;
    for (int64_t version = first; version <= last; ++version) {
        if (!timeline.listing().commits.contains(version)) {
            fail("DELTA_MISSING_CHANGE_DATA", "The log no longer holds version {}. Start at {} or later.", version,
                 timeline.listing().earliest_version() + 1);
        }
        commits.push_back(read_commit(site, version));
        if (const auto& metadata = commits.back().metadata) {
            require_feed({shown->definition().protocol, *metadata, {}}, version, shown->definition(),
                         "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE");
        }
    }
    require_feed(log.at_version(first)->definition(), first, shown->definition(),
                 "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_DATA_SCHEMA");

    FeedScan feed(log, *shown);
    for (int64_t version = first; version <= last; ++version) {
        feed.add_commit(commits[static_cast<size_t>(version - first)], version, timeline.time_of(version));
    }
    return {feed.scan().columns, [site = log.site(), scan = feed.scan()](engine::Query& query) {
                return parquet::scan_sql(query, site->storage(), scan);
            }};
}

}  // namespace lochan::delta
