#include "iceberg/changes.h"

#include "functions/calendar.h"

namespace lochan::iceberg {
namespace {

table::Files changed_files(table::Files files, const table::Files& others) {
    std::map<std::string_view, const LiveFile*> by_name;
    for (const table::FilePtr& file : others) by_name[file->path] = &as_live(*file);
    std::erase_if(files, [&](const table::FilePtr& file) {
        const auto other = by_name.find(file->path);
        return other != by_name.end() && other->second->has_same_deletes(as_live(*file));
    });
    return files;
}

/// The files whose rows a snapshot changed, as they were before it and as they are in it.
struct FileChanges {
    table::Files before;
    table::Files after;
};

/// REPLACE TABLE starts a new lineage, so only the log tells which snapshot's rows it removed.
RecordPtr replaced_by(const TableMetadata& table, const SnapshotRecord& record) {
    const auto& log = table.snapshot_log;
    const auto entry = std::ranges::find(log, record.id, [](const auto& logged) { return logged.second; });
    return entry == log.end() || entry == log.begin() ? nullptr : table.find_snapshot(std::prev(entry)->second);
}

FileChanges file_changes(const SitePtr& site, const MetadataPtr& table, const RecordPtr& record) {
    if (record->operation == "replace") return {};
    const RecordPtr parent = record->parent_id ? table->find_snapshot(record->parent_id) : replaced_by(*table, *record);
    table::Files after = Snapshot(site, table, record, kMainBranch).all_files();
    if (record->parent_id && !parent) {
        if (record->operation != "append") {
            fail("ICEBERG_SNAPSHOT_NOT_FOUND",
                 "The changes of the snapshot {} are lost, since its parent has expired. Start later.", record->id);
        }
        std::erase_if(after,
                      [&](const table::FilePtr& file) { return as_live(*file).entry->snapshot_id != record->id; });
    }
    const table::Files before = Snapshot(site, table, parent, kMainBranch).all_files();
    return {changed_files(before, after), changed_files(after, before)};
}

/// Oldest first.
std::vector<RecordPtr> records_between(const Snapshot& head, table::VersionBound first,
                                       std::optional<table::VersionBound> last) {
    using Bound = table::VersionBound::Kind;
    const TableMetadata& table = *head.table();
    const bool ends_at_version = last && last->kind == Bound::Version;
    std::vector<RecordPtr> records = table.lineage(ends_at_version ? table.snapshot(last->value) : head.record());
    std::ranges::reverse(records);
    if (first.kind == Bound::Version) {
        const auto start = std::ranges::find(records, table.snapshot(first.value));
        if (start == records.end()) {
            fail("ICEBERG_SNAPSHOT_NOT_FOUND", "The snapshot {} is no ancestor of the one at which the changes end.",
                 first.value);
        }
        records.erase(records.begin(), start);
    }
    if (first.kind == Bound::TimestampMs && !records.empty() && first.value < records[0]->timestamp_ms &&
        (records[0]->parent_id || records[0]->sequence_number > 1)) {
        fail("ICEBERG_SNAPSHOT_NOT_FOUND",
             "The changes before the snapshot {} have expired or were replaced. Start later.", records[0]->id);
    }
    std::erase_if(records, [&](const RecordPtr& record) {
        return (first.kind == Bound::TimestampMs && record->timestamp_ms < first.value) ||
               (last && !ends_at_version && record->timestamp_ms > last->value);
    });
    return records;
}

std::string changed_rows_sql(engine::Query& query, const Snapshot& reader, const table::Files& files,
                             const table::Files& less, const Row& labels, const Schema& schema) {
    std::string rows = "SELECT * FROM " + reader.scan_sql(query, {files, reader.all_columns()});
    if (!less.empty()) rows += " EXCEPT ALL SELECT * FROM " + reader.scan_sql(query, {less, reader.all_columns()});
    std::string sql = "SELECT *";
    for (size_t i = 0, column = reader.schema().size(); i < labels.size(); ++i, ++column) {
        sql += fmt(", {} AS c{}", engine::literal_sql(labels[i], schema[column].type), column);
    }
    return fmt("{} FROM ({})", sql, rows);
}

/// Each changed row, followed by what `label` gives for the columns `labels`.
table::ChangeFeed labelled_changes(const SitePtr& site, const Snapshot& head, const std::vector<RecordPtr>& records,
                                   const Schema& labels,
                                   Row (*label)(const SnapshotRecord& record, int64_t ordinal, bool is_insert)) {
    Schema schema = head.schema();
    schema.insert(schema.end(), labels.begin(), labels.end());
    std::vector<std::pair<RecordPtr, FileChanges>> commits;
    for (const RecordPtr& record : records) commits.emplace_back(record, file_changes(site, head.table(), record));
    auto scan = [reader = head, commits = std::move(commits), schema, label,
                 no_labels = Row(labels.size())](engine::Query& query) {
        std::vector<std::string> parts{changed_rows_sql(query, reader, {}, {}, no_labels, schema)};
        for (int64_t ordinal = 0; const auto& [record, files] : commits) {
            if (!files.before.empty())
                parts.push_back(
                    changed_rows_sql(query, reader, files.before, files.after, label(*record, ordinal, false), schema));
            if (!files.after.empty())
                parts.push_back(
                    changed_rows_sql(query, reader, files.after, files.before, label(*record, ordinal, true), schema));
            ++ordinal;
        }
        return fmt("({})", join(parts, " UNION ALL "));
    };
    return {std::move(schema), std::move(scan)};
}

}  // namespace

table::ChangeFeed read_change_feed(const SitePtr& site, const Snapshot& head, table::VersionBound first,
                                   std::optional<table::VersionBound> last) {
    return labelled_changes(site, head, records_between(head, first, last),
                            {{"_change_type", TypeKind::String},
                             {"_commit_version", TypeKind::Long},
                             {"_commit_timestamp", TypeKind::Timestamp}},
                            [](const SnapshotRecord& record, int64_t /*ordinal*/, bool is_insert) {
                                return Row{is_insert ? "insert" : "delete", record.id,
                                           record.timestamp_ms * functions::kMicrosPerMilli};
                            });
}

table::ChangeFeed read_changelog(const SitePtr& site, const Snapshot& head, const std::vector<RecordPtr>& records,
                                 const std::vector<size_t>& keys) {
    table::ChangeFeed feed = labelled_changes(site, head, records,
                                              {{"_change_type", TypeKind::String},
                                               {"_change_ordinal", TypeKind::Int},
                                               {"_commit_snapshot_id", TypeKind::Long}},
                                              [](const SnapshotRecord& record, int64_t ordinal, bool is_insert) {
                                                  return Row{is_insert ? "INSERT" : "DELETE", ordinal, record.id};
                                              });
    if (keys.empty()) return feed;
    const size_t type = head.schema().size();
    const std::string same_row =
        fmt("PARTITION BY {}, c{}", join(keys, ", ", [](size_t key) { return fmt("c{}", key); }), type + 1);
    feed.scan_sql = [changes = std::move(feed.scan_sql), type, same_row](engine::Query& query) {
        return fmt(
            "(SELECT * REPLACE (CASE WHEN min(c{0}) OVER same = max(c{0}) OVER same THEN c{0} "
            "WHEN count(*) OVER same > 2 THEN error('[ICEBERG_AMBIGUOUS_UPDATE] Several changed rows share their "
            "identifier columns. Give columns that tell rows apart.') "
            "WHEN c{0} = 'DELETE' THEN 'UPDATE_BEFORE' ELSE 'UPDATE_AFTER' END AS c{0}) FROM {1} WINDOW same AS ({2}))",
            type, changes(query), same_row);
    };
    return feed;
}

}  // namespace lochan::iceberg
