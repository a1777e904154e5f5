#include "ingest/quarantine.h"

#include <utility>

#include "base/memory.h"
#include "session/session.h"
#include "table/table.h"

namespace lochan::ingest {
namespace {

Schema quarantine_schema() {
    return {{"source_file", TypeKind::String},
            {"line", TypeKind::Long},
            {"raw", TypeKind::String},
            {"reason", TypeKind::String}};
}

}  // namespace

Name quarantine_name(Name table) {
    table.back() += "_quarantine";
    return table;
}

Quarantine::Quarantine(session::Session& session, const Name& table, std::string_view format) : session_(session) {
    const Name name = quarantine_name(table);
    const table::TablePtr found = session.find_table(name);
    transaction_ = found ? found->begin(found->latest())
                         : session.create_table(name, {.schema = quarantine_schema()}, std::string(format));
    if (Type::structure(transaction_->metadata().schema) != Type::structure(quarantine_schema())) {
        fail("TABLE_OR_VIEW_ALREADY_EXISTS",
             "The table {} exists, but not with a quarantine's columns: source_file, line, raw and reason. Rename it, "
             "or choose another --table.",
             quote_name(name));
    }
}

void Quarantine::begin_file(const std::string& path, int64_t load) {
    path_ = repair_utf8(path);
    load_ = load;
    earlier_.clear();
    if (read_mark(transaction_->base().get(), path_).loads >= load) find_earlier_records();
}

void Quarantine::find_earlier_records() {
    const table::SnapshotPtr base = transaction_->base();
    const auto rows = base->read(session_.engine(), {base->files(table::Predicate::in({0}, {path_})), {0, 1, 2}});
    while (const auto chunk = rows->next()) {
        for (size_t i = 0; i < chunk->rows(); ++i) {
            const Row row = chunk->row(i);
            if (row[0] != Value(path_) || row[1].is_null() || row[2].is_null()) continue;
            earlier_.emplace(row[1].as_int(), std::hash<std::string>()(row[2].as_string()));
        }
    }
}

void Quarantine::add(csv::BadRecord record) {
    const auto line = static_cast<int64_t>(record.line);
    if (earlier_.contains({line, std::hash<std::string>()(record.raw)})) return;
    loads_with_records_[path_] = load_;
    buffered_bytes_ += 4 * sizeof(Value) + path_.size() + record.raw.size() + record.reason.size();
    rows_.push_back({path_, line, std::move(record.raw), std::move(record.reason)});
    if (buffered_bytes_ > std::min(uint64_t{64} << 20, buffer_budget() / 4)) flush();
}

void Quarantine::flush() {
    if (rows_.empty()) return;
    const auto rows = engine::source_of_rows(engine::types_of(transaction_->metadata().schema),
                                             std::make_shared<std::vector<Row>>(std::exchange(rows_, {})));
    transaction_->add(transaction_->write(*rows, {}));
    buffered_bytes_ = 0;
}

void Quarantine::commit() {
    if (transaction_->base() && loads_with_records_.empty()) return;
    flush();
    for (const auto& [path, load] : loads_with_records_) write_mark(*transaction_, path, {.loads = load});
    commit_append(*transaction_);
}

void commit_append(table::Transaction& transaction) {
    const table::Totals totals = transaction.totals();
    transaction.commit({.name = "WRITE",
                        .parameters = {{"mode", "Append"}, {"partitionBy", "[]"}},
                        .metrics = {{"numFiles", totals.added_files},
                                    {"numOutputRows", totals.added_rows},
                                    {"numOutputBytes", totals.added_bytes}}});
}

}  // namespace lochan::ingest
