#include "session/sources.h"

#include <algorithm>

#include "engine/query.h"
#include "plan/resolved_build.h"
#include "plan/stored_table.h"
#include "session/define/columns.h"
#include "session/table_summary.h"
#include "table/filter_usage.h"

namespace lochan::session {
namespace {

using resolved::DataSource;

/// The columns that a scan adds after the table's, in order.
enum Extra : size_t { kFile, kPosition, kRowId, kRowVersion, kExtraCount };

std::string column_sql(size_t index) { return fmt("c{}", index); }

/// A version of a table, or some of its files. Its hidden columns are the location columns, then the Extras if the
/// files are fixed.
class TableSource final : public DataSource, public TableSummary, public resolved::StoredTable {
public:
    TableSource(OpenTable table, std::shared_ptr<ReadLog> log)
        : table_(std::move(table)), log_(std::move(log)), located_(location_columns(*table_.snapshot)) {}

    TableSource(table::SnapshotPtr snapshot, table::Files files)
        : table_{.snapshot = std::move(snapshot)},
          located_(location_columns(*table_.snapshot)),
          fixed_files_(std::move(files)) {}

    const Schema& schema() const override { return schema_; }

    Schema hidden_columns() const override {
        Schema hidden;
        for (const LocationColumn& column : located_) hidden.push_back(column.field);
        // No name that a user can write reaches these.
        for (size_t i = 0; fixed_files_ && i < kExtraCount; ++i) {
            hidden.push_back({std::string(1, '\0') + std::to_string(i), TypeKind::Long});
        }
        return hidden;
    }

    std::string description() const override {
        const table::Snapshot& snapshot = *table_.snapshot;
        return fmt("{} {}, version {}", snapshot.format(),
                   table_.name.empty() ? snapshot.location() : join(table_.name, "."), snapshot.version());
    }

    Name table_name() const override { return table_.name; }
    std::string table_location() const override { return table_.snapshot->location(); }
    int64_t table_version() const override { return table_.snapshot->version(); }
    std::optional<uint64_t> known_rows() const override {
        return table::total_live_rows(fixed_files_ ? *fixed_files_ : table_.snapshot->all_files());
    }

    std::string scan_sql(engine::Query& query, const resolved::ScanRequest& wanted) const override {
        table::ScanRequest request{.files = read(wanted).files};
        // `count(*)` needs only the number of rows, which the log usually has.
        if (const auto rows = wanted.columns.empty() ? table::total_live_rows(request.files) : std::nullopt) {
            return fmt("(SELECT true AS c0 FROM range({}))", *rows);
        }
        const size_t width = schema().size();
        for (const size_t position : wanted.columns) {
            if (position < width) {
                request.columns.push_back(position);
                continue;
            }
            request.with_position = true;
            const size_t hidden = position - width;
            request.with_lineage |=
                hidden < located_.size() ? located_[hidden].needs_lineage : hidden - located_.size() >= kRowId;
        }
        std::string rows = table_.snapshot->scan_sql(query, request);
        if (!request.with_position) return rows;

        std::vector<std::string> items;
        for (const size_t position : wanted.columns) {
            const std::string value =
                position < width ? "scanned." + column_sql(items.size()) : hidden_sql(query, request, position - width);
            items.push_back(value + " AS " + column_sql(items.size()));
        }
        return fmt("(SELECT {} FROM (FROM {}) AS scanned)", join(items, ", "), rows);
    }

    TableRead read(const resolved::ScanRequest& wanted) const {
        return {table_.snapshot, fixed_files_ ? *fixed_files_ : choose_files(wanted)};
    }

private:
    table::Files choose_files(const resolved::ScanRequest& wanted) const {
        std::vector<resolved::ColumnId> ids(schema().size(), 0);
        for (const auto& [id, position] : wanted.positions) {
            if (position < ids.size()) ids[position] = id;
        }
        table::Predicate filter = table::to_predicate(wanted.filters, ids);
        table::Files files = table_.snapshot->files(filter);
        if (log_) {
            table::note_filter(*table_.table, *table_.snapshot, filter);
            const std::lock_guard lock(log_->mutex);
            log_->reads.emplace_back(std::move(filter), files);
        } else {
            table_.table->require_files(*table_.snapshot, files);
        }
        return files;
    }

    const table::Snapshot& summarized() const override { return *table_.snapshot; }
    bool skips_files() const override { return !fixed_files_; }

    table::Files summarized_files(bool as_read) const override {
        if (fixed_files_) return *fixed_files_;
        return as_read ? choose_files({}) : table_.snapshot->all_files();
    }

    std::string hidden_sql(engine::Query& query, const table::ScanRequest& request, size_t hidden) const {
        const auto extra = [&](size_t which) { return "scanned." + column_sql(request.columns.size() + which); };
        if (hidden >= located_.size()) return extra(hidden - located_.size());

        const LocationColumn& column = located_[hidden];
        std::vector<std::string> arguments;
        for (size_t i = 0; i < (column.needs_lineage ? kExtraCount : kRowId); ++i) arguments.push_back(extra(i));
        const auto locate = [files = request.files, value = column.value](std::span<const Value> row) {
            const bool has_lineage = row.size() == kExtraCount;
            return value(*files.at(row[kFile].as_int()), row[kPosition], has_lineage ? row[kRowId] : Value(),
                         has_lineage ? row[kRowVersion] : Value());
        };
        const engine::Kernel kernel{engine::Types(arguments.size(), TypeKind::Long), column.field.type,
                                    engine::for_each_row(locate, engine::OnNull::Call)};
        return query.call(std::make_shared<engine::Kernel>(kernel), arguments);
    }

    OpenTable table_;
    Schema schema_ = with_declared_types(table_.snapshot->schema());
    std::shared_ptr<ReadLog> log_;
    std::vector<LocationColumn> located_;
    std::optional<table::Files> fixed_files_;
};

class RelationSource final : public DataSource {
public:
    RelationSource(Schema schema, std::string description, std::function<std::string(engine::Query&)> sql)
        : schema_(std::move(schema)), description_(std::move(description)), sql_(std::move(sql)) {}

    const Schema& schema() const override { return schema_; }
    std::string description() const override { return description_; }

    std::string scan_sql(engine::Query& query, const resolved::ScanRequest& wanted) const override {
        std::vector<std::string> items;
        for (const size_t position : wanted.columns) {
            items.push_back(fmt("scanned.c{} AS c{}", position, items.size()));
        }
        return fmt("(SELECT {} FROM (FROM {}) AS scanned)", items.empty() ? "true AS c0" : join(items, ", "),
                   sql_(query));
    }

private:
    Schema schema_;
    std::string description_;
    std::function<std::string(engine::Query&)> sql_;
};

}  // namespace

resolved::PlanPtr scan_table(const OpenTable& table, std::shared_ptr<ReadLog> log) {
    if (table.snapshot->schema().empty()) {
        fail("DELTA_READ_TABLE_WITHOUT_COLUMNS",
             "The table {} has no columns yet. Add some with ALTER TABLE, or write to it with mergeSchema.",
             quote_name(table.name));
    }
    return resolved::scan(std::make_shared<TableSource>(table, std::move(log)), table.name);
}

FileScan scan_files(const table::SnapshotPtr& snapshot, table::Files files, const Name& qualifier) {
    FileScan scan{resolved::scan(std::make_shared<TableSource>(snapshot, std::move(files)), qualifier)};
    const auto extras = std::span(scan.plan->hidden).last(kExtraCount);
    scan.file = resolved::column(extras[kFile]);
    scan.position = resolved::column(extras[kPosition]);
    if (snapshot->tracks_rows()) {
        scan.row_id = resolved::column(extras[kRowId]);
        scan.row_version = resolved::column(extras[kRowVersion]);
    }
    return scan;
}

std::optional<TableRead> table_read(const DataSource& source, const resolved::ScanRequest& request) {
    const auto* table = dynamic_cast<const TableSource*>(&source);
    return table != nullptr ? std::optional(table->read(request)) : std::nullopt;
}

resolved::PlanPtr scan_relation(Schema schema, std::string description, std::function<std::string(engine::Query&)> sql,
                                const Name& qualifier) {
    return resolved::scan(std::make_shared<RelationSource>(std::move(schema), std::move(description), std::move(sql)),
                          qualifier);
}

}  // namespace lochan::session
