#include "iceberg/metadata_tables.h"

#include <set>

#include "functions/calendar.h"
#include "iceberg/file_rows.h"
#include "iceberg/values.h"

namespace lochan::iceberg {
namespace {

using table::Rows;

/// What a metadata table is made from.
struct Inspected {
    Site& site;
    const TableMetadata& table;
    /// One, or all for the tables whose names start with `all_`.
    std::vector<RecordPtr> snapshots;

    Manifests manifests() const {
        std::set<std::string> seen;
        Manifests distinct;
        for (const RecordPtr& record : snapshots) {
            std::ranges::copy_if(site.manifests(record), std::back_inserter(distinct),
                                 [&](const Manifest& manifest) { return seen.insert(manifest.path).second; });
        }
        return distinct;
    }
};

Value timestamp_value(int64_t time_ms) { return time_ms * functions::kMicrosPerMilli; }

Rows snapshots_table(const Inspected& of) {
    Rows rows{{{"committed_at", TypeKind::Timestamp, false},
               {"snapshot_id", TypeKind::Long, false},
               {"parent_id", TypeKind::Long},
               {"operation", TypeKind::String},
               {"manifest_list", TypeKind::String},
               {"summary", Type::map(TypeKind::String, TypeKind::String, false)}}};
    for (const RecordPtr& record : of.table.snapshots) {
        Value::List summary;
        for (const auto& [key, value] : record->summary) summary.push_back(Value::list({key, value}));
        const auto text = [](const std::string& value) { return value.empty() ? Value() : Value(value); };
        rows.rows.push_back({timestamp_value(record->timestamp_ms), record->id, or_null(record->parent_id),
                             text(record->operation), text(record->manifest_list), Value::list(std::move(summary))});
    }
    return rows;
}

Rows history_table(const Inspected& of) {
    Rows rows{{{"made_current_at", TypeKind::Timestamp, false},
               {"snapshot_id", TypeKind::Long, false},
               {"parent_id", TypeKind::Long},
               {"is_current_ancestor", TypeKind::Boolean, false}}};
    std::set<int64_t> ancestors;
    for (const RecordPtr& record : of.table.lineage(of.table.head())) ancestors.insert(record->id);
    for (const auto& [time_ms, id] : of.table.snapshot_log) {
        const RecordPtr record = of.table.find_snapshot(id);
        rows.rows.push_back(
            {timestamp_value(time_ms), id, record ? or_null(record->parent_id) : Value(), ancestors.contains(id)});
    }
    return rows;
}

Rows refs_table(const Inspected& of) {
    Rows rows{{{"name", TypeKind::String, false},
               {"type", TypeKind::String, false},
               {"snapshot_id", TypeKind::Long, false},
               {"max_reference_age_in_ms", TypeKind::Long},
               {"min_snapshots_to_keep", TypeKind::Int},
               {"max_snapshot_age_in_ms", TypeKind::Long}}};
    for (const auto& [name, ref] : of.table.refs) {
        rows.rows.push_back({name, ref.is_branch ? "BRANCH" : "TAG", ref.snapshot_id, or_null(ref.max_ref_age_ms),
                             or_null(ref.min_snapshots_to_keep), or_null(ref.max_snapshot_age_ms)});
    }
    return rows;
}

Rows metadata_log_table(const Inspected& of) {
    Rows rows{{{"timestamp", TypeKind::Timestamp, false},
               {"file", TypeKind::String, false},
               {"latest_snapshot_id", TypeKind::Long},
               {"latest_schema_id", TypeKind::Int},
               {"latest_sequence_number", TypeKind::Long}}};
    auto log = of.table.metadata_log;
    log.emplace_back(of.table.last_updated_ms, of.table.file);
    for (const auto& [time_ms, file] : log) {
        std::optional<int64_t> id;
        for (const auto& [since_ms, snapshot_id] : of.table.snapshot_log) {
            if (since_ms <= time_ms) id = snapshot_id;
        }
        const RecordPtr record = of.table.find_snapshot(id);
        rows.rows.push_back({timestamp_value(time_ms), file, or_null(id), record ? or_null(record->schema_id) : Value(),
                             record ? Value(record->sequence_number) : Value()});
    }
    return rows;
}

Value partition_summaries(const Manifest& manifest, const Shapes& shapes) {
    const PartitionSpec* spec = shapes.find_spec(manifest.spec_id);
    if (spec == nullptr || spec->fields.size() != manifest.partitions.size()) return {};
    const Schema fields = shapes.partition_fields(*spec);
    Value::List summaries;
    for (size_t i = 0; i < fields.size(); ++i) {
        const FieldSummary& summary = manifest.partitions[i];
        const auto text = [&](const std::optional<std::string>& bytes) {
            return repair_utf8(spec->fields[i].transform.to_human_text(
                bytes ? from_bytes(*bytes, fields[i].type) : Value(), fields[i].type));
        };
        summaries.push_back(Value::list(
            {summary.contains_null, or_null(summary.contains_nan), text(summary.lower), text(summary.upper)}));
    }
    return Value::list(std::move(summaries));
}

Rows manifests_table(const Inspected& of) {
    Rows rows{{{"content", TypeKind::Int, false},
               {"path", TypeKind::String, false},
               {"length", TypeKind::Long, false},
               {"partition_spec_id", TypeKind::Int, false},
               {"added_snapshot_id", TypeKind::Long, false}}};
    for (const char* kind : {"data", "delete"}) {
        for (const char* status : {"added", "existing", "deleted"})
            rows.schema.emplace_back(fmt("{}_{}_files_count", status, kind), TypeKind::Int, false);
    }
    const Type summary = Type::structure({{"contains_null", TypeKind::Boolean, false},
                                          {"contains_nan", TypeKind::Boolean},
                                          {"lower_bound", TypeKind::String},
                                          {"upper_bound", TypeKind::String}});
    rows.schema.emplace_back("partition_summaries", Type::array(summary, false));
    for (Manifest& manifest : of.manifests()) {
        if (!manifest.has_counts) manifest.count(*of.site.entries(manifest, of.table.shapes));
        Row row{manifest.holds_deletes ? 1 : 0, manifest.path, manifest.length, manifest.spec_id, manifest.snapshot_id};
        for (const bool deletes : {false, true}) {
            for (const Status status : {Status::Added, Status::Existing, Status::Deleted})
                row.emplace_back(deletes == manifest.holds_deletes ? manifest.files_with(status) : 0);
        }
        row.push_back(partition_summaries(manifest, of.table.shapes));
        rows.rows.push_back(std::move(row));
    }
    return rows;
}

Rows files_table(const Inspected& of, bool with_data, bool with_deletes) {
    const FileRows files(of.table.shapes);
    Rows rows{files.file_columns()};
    rows.schema.push_back(files.metrics_column());
    for (const EntryPtr& entry : of.site.live_entries(of.manifests(), of.table.shapes)) {
        if (entry->content == Content::Data ? with_data : with_deletes)
            rows.rows.emplace_back(files.file_values(*entry)).push_back(files.metrics_value(*entry));
    }
    return rows;
}

Rows entries_table(const Inspected& of) {
    const FileRows files(of.table.shapes);
    Rows rows{{{"status", TypeKind::Int, false},
               {"snapshot_id", TypeKind::Long},
               {"sequence_number", TypeKind::Long},
               {"file_sequence_number", TypeKind::Long},
               {"data_file", Type::structure(files.file_columns()), false},
               files.metrics_column()}};
    for (const EntryPtr& entry : of.site.entries(of.manifests(), of.table.shapes)) {
        rows.rows.push_back({static_cast<int32_t>(entry->status), entry->snapshot_id, entry->sequence_number,
                             or_null(entry->file_sequence_number), Value::list(files.file_values(*entry)),
                             files.metrics_value(*entry)});
    }
    return rows;
}

Rows partitions_table(const Inspected& of) {
    struct Totals {
        int32_t spec_id = 0;
        /// By Content.
        std::array<int64_t, 3> rows{};
        std::array<int64_t, 3> files{};
        int64_t data_bytes = 0;
        RecordPtr last_change;
    };
    const Schema fields = of.table.shapes.all_partition_fields();
    std::map<Value, Totals> partitions;
    for (const EntryPtr& entry : of.site.live_entries(of.manifests(), of.table.shapes)) {
        Totals& totals = partitions[of.table.shapes.widen_partition(entry->partition, entry->spec_id, fields)];
        totals.rows.at(static_cast<size_t>(entry->content)) += entry->rows;
        ++totals.files.at(static_cast<size_t>(entry->content));
        if (entry->content == Content::Data) totals.data_bytes += entry->size;
        totals.spec_id = std::max(totals.spec_id, entry->spec_id);
        const RecordPtr change = of.table.find_snapshot(entry->snapshot_id);
        if (change && (!totals.last_change || change->timestamp_ms > totals.last_change->timestamp_ms))
            totals.last_change = change;
    }
    Rows rows{{{"partition", Type::structure(fields), false},
               {"spec_id", TypeKind::Int, false},
               {"record_count", TypeKind::Long, false},
               {"file_count", TypeKind::Int, false},
               {"total_data_file_size_in_bytes", TypeKind::Long, false},
               {"position_delete_record_count", TypeKind::Long, false},
               {"position_delete_file_count", TypeKind::Int, false},
               {"equality_delete_record_count", TypeKind::Long, false},
               {"equality_delete_file_count", TypeKind::Int, false},
               {"last_updated_at", TypeKind::Timestamp},
               {"last_updated_snapshot_id", TypeKind::Long}}};
    for (const auto& [partition, totals] : partitions) {
        const RecordPtr& last = totals.last_change;
        rows.rows.push_back({partition, totals.spec_id, totals.rows[0], totals.files[0], totals.data_bytes,
                             totals.rows[1], totals.files[1], totals.rows[2], totals.files[2],
                             last ? timestamp_value(last->timestamp_ms) : Value(), last ? Value(last->id) : Value()});
    }
    if (!fields.empty()) return rows;
    rows.schema.erase(rows.schema.begin(), rows.schema.begin() + 2);
    for (Row& row : rows.rows) row.erase(row.begin(), row.begin() + 2);
    return rows;
}

using MakeTable = Rows (*)(const Inspected&);

const std::map<std::string, MakeTable, LessIgnoreCase>& metadata_tables() {
    constexpr MakeTable kFiles = [](const Inspected& of) { return files_table(of, true, true); };
    constexpr MakeTable kDataFiles = [](const Inspected& of) { return files_table(of, true, false); };
    constexpr MakeTable kDeleteFiles = [](const Inspected& of) { return files_table(of, false, true); };
    static const std::map<std::string, MakeTable, LessIgnoreCase> tables{
        {"snapshots", snapshots_table},
        {"history", history_table},
        {"refs", refs_table},
        {"metadata_log_entries", metadata_log_table},
        {"manifests", manifests_table},
        {"partitions", partitions_table},
        {"entries", entries_table},
        {"all_entries", entries_table},
        {"files", kFiles},
        {"all_files", kFiles},
        {"data_files", kDataFiles},
        {"all_data_files", kDataFiles},
        {"delete_files", kDeleteFiles},
        {"all_delete_files", kDeleteFiles},
        {"all_manifests", [](const Inspected&) -> Rows { refuse("the metadata table all_manifests"); }},
        {"position_deletes", [](const Inspected&) -> Rows { refuse("the metadata table position_deletes"); }}};
    return tables;
}

}  // namespace

std::optional<Rows> read_metadata_table(Site& site, const Snapshot& snapshot, std::string_view name) {
    const auto found = metadata_tables().find(name);
    if (found == metadata_tables().end()) return std::nullopt;
    const TableMetadata& table = *snapshot.table();
    return found->second(
        {site, table, found->first.starts_with("all_") ? table.snapshots : std::vector{snapshot.record()}});
}

}  // namespace lochan::iceberg
