#include "iceberg/snapshot.h"

#include <ranges>
#include <set>

#include "iceberg/definition.h"
#include "iceberg/properties.h"
#include "iceberg/pruning.h"
#include "iceberg/scan.h"

namespace lochan::iceberg {

Snapshot::Snapshot(SitePtr site, MetadataPtr table, RecordPtr record, std::string branch, Staged staged)
    : site_(std::move(site)),
      table_(std::move(table)),
      record_(std::move(record)),
      branch_(std::move(branch)),
      staged_(std::move(staged)) {
    if (branch_.empty() && record_ && record_->schema_id) columns_ = table_->shapes.find_schema(*record_->schema_id);
    if (!columns_) columns_ = table_->shapes.current_schema();
    metadata_ = describe(*table_, *columns_);
}

Properties Snapshot::shown_properties() const {
    Properties shown = metadata_.properties;
    shown.erase("owner");
    shown["current-snapshot-id"] = record_ ? std::to_string(record_->id) : "none";
    shown["format"] = "iceberg/" + lookup(shown, property::kFileFormat).value_or("parquet");
    shown[property::kFormatVersion] = std::to_string(table_->format_version);
    if (!metadata_.sort_order.empty()) shown["sort-order"] = sort_order_text(metadata_.sort_order);
    if (!columns_->identifier_ids.empty()) {
        const auto name = [&](int32_t id) { return join(column_name(*columns_, id), "."); };
        shown["identifier-fields"] = fmt("[{}]", join(columns_->identifier_ids, ",", name));
    }
    return shown;
}

std::optional<int64_t> Snapshot::transaction_id(std::string_view application) const {
    const std::string key = fmt("{}{}", property::kTransactionPrefix, application);
    const auto text = lookup(table_->properties, key);
    return text ? std::optional(parse_int_option(key, *text)) : std::nullopt;
}

table::ChangeMode Snapshot::change_mode(table::RowChange change) const {
    static constexpr std::array kStatements{"delete", "update", "merge"};
    const std::string key = fmt("write.{}.mode", kStatements.at(static_cast<size_t>(change)));
    const bool masks = equals_ignore_case(lookup(table_->properties, key).value_or(""), "merge-on-read");
    return masks ? table::ChangeMode::Mask : table::ChangeMode::Rewrite;
}

std::optional<uint64_t> Snapshot::target_file_bytes() const { return iceberg::target_file_bytes(*table_); }

bool Snapshot::holds_dropped_columns(const table::DataFile& file) const {
    std::set<int32_t> present{kRowIdId, kRowSequenceId};
    for_each_field(columns_->fields, [&](const Field& field) { present.insert(id_of(field)); });
    bool holds = false;
    for_each_field(parquet::read_schema(site_->storage(), parquet_path(*as_live(file).entry)),
                   [&](const Field& field) { holds = holds || (field.id && !present.contains(*field.id)); });
    return holds;
}

table::Files Snapshot::files(const table::Predicate& filter) const {
    const Shapes& shapes = table_->shapes;
    const Pruner pruner(filter, shapes, *columns_);
    Manifests data;
    Manifests deletes;
    // Lists put the newest manifest first.
    Manifests listed = site_->manifests(record_);
    for (Manifest& manifest : std::views::reverse(listed)) {
        if (pruner.may_match(manifest)) (manifest.holds_deletes ? deletes : data).push_back(std::move(manifest));
    }
    Entries entries = site_->live_entries(data, shapes);
    std::erase_if(entries, [&](const EntryPtr& entry) { return !pruner.may_match(*entry); });
    std::ranges::stable_sort(entries, {}, &Entry::sequence_number);

    const DeleteIndex index(entries.empty() ? Entries() : site_->live_entries(deletes, shapes), shapes);
    table::Files found;
    for (const EntryPtr& entry : entries) {
        LiveFilePtr file = std::make_shared<LiveFile>(entry, index.find(*entry));
        if (staged_.removed.contains(file->path)) continue;
        const auto masked = staged_.masked.find(file->path);
        found.push_back(masked == staged_.masked.end() ? file : masked->second);
    }
    std::ranges::copy_if(staged_.added, std::back_inserter(found),
                         [&](const LiveFilePtr& file) { return pruner.may_match(*file->entry); });
    return found;
}

std::vector<table::ColumnRange> Snapshot::ranges(const table::DataFile& file,
                                                 std::span<const table::ColumnPath> columns) const {
    std::vector<table::ColumnRange> known;
    for (const table::ColumnPath& column : columns)
        known.push_back(column_range(*as_live(file).entry, table_->shapes, *columns_, column));
    return known;
}

std::string Snapshot::scan_sql(engine::Query& query, const table::ScanRequest& request) const {
    return iceberg::scan_sql(query, *site_, *table_, *columns_, request);
}

parquet::Scan Snapshot::parquet_scan(const table::ScanRequest& request) const {
    return iceberg::parquet_scan(*site_, *table_, *columns_, request);
}

}  // namespace lochan::iceberg
