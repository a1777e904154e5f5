#include "pipeline/executor.h"

#include <mutex>

#include "engine/query.h"
#include "pipeline/rules.h"
#include "plan/build.h"
#include "session/expressions.h"
#include "session/sources.h"
#include "session/state.h"

namespace lochan::pipeline {
namespace {

using Stored = session::Execution::Stored;

/// Rows that a running query sets aside. Any thread may add.
class SideRows {
public:
    explicit SideRows(Schema schema) : schema_(std::move(schema)) {}

    void add(Row row) {
        const std::lock_guard lock(mutex_);
        rows_->push_back(std::move(row));
    }

    /// Each scan of a file gives its bad records in order, so one on a line that has been passed is a repeat.
    void add_once(files::BadRecord record) {
        const std::lock_guard lock(mutex_);
        uint64_t& last_line = last_lines_[record.path];
        if (record.line <= last_line) return;
        last_line = record.line;
        rows_->push_back({repair_utf8(record.path), static_cast<int64_t>(record.line), repair_utf8(record.raw),
                          repair_utf8(record.reason)});
    }

    void clear() {
        const std::lock_guard lock(mutex_);
        rows_ = std::make_shared<std::vector<Row>>();
    }

    Stored stored() {
        const std::lock_guard lock(mutex_);
        if (rows_->empty()) return {};
        const auto scan = [rows = rows_, types = engine::types_of(schema_)](engine::Query& query) {
            return query.scan([=] { return engine::source_of_rows(types, rows); }, types, rows->size());
        };
        return {session::scan_relation(schema_, "rows set aside", scan), rows_->size()};
    }

private:
    Schema schema_;
    std::mutex mutex_;
    std::shared_ptr<std::vector<Row>> rows_ = std::make_shared<std::vector<Row>>();
    std::map<std::string, uint64_t> last_lines_;
};

}  // namespace

FileRows Executor::read_files(session::Execution& execution, files::Read read, bool keeps_bad_records) {
    FileRows rows;
    if (keeps_bad_records) {
        const auto bad = std::make_shared<SideRows>(quarantine_columns());
        read.on_bad_record = [bad](files::BadRecord record) { bad->add_once(std::move(record)); };
        rows.bad_records = [bad] { return bad->stored(); };
    }
    rows.source = files::open(execution.state().storage, std::move(read));
    return rows;
}

Rejects Executor::watch(session::Execution& /*execution*/, const resolved::PlanPtr& /*input*/,
                        const resolved::ExprPtr& condition, const resolved::ExprPtr& raw) {
    const auto rejected = std::make_shared<SideRows>(Schema{{"raw", TypeKind::String}});
    const auto keep = [rejected](std::span<const Value> values) {
        rejected->add({values[0]});
        return Value(false);
    };
    const resolved::ExprPtr sink =
        resolved::kernel(engine::for_each_row(keep, engine::OnNull::Call), {raw}, TypeKind::Boolean, false);
    return {session::first_of({{condition, session::boolean(true)}}, sink), [rejected] { return rejected->stored(); },
            [rejected] { rejected->clear(); }};
}

ledger::Ledger Executor::count(session::Execution& execution, const ledger::Request& request,
                               const ledger::Write& write) {
    return ledger::count_while_writing(request, execution.engine(), write);
}

std::vector<Row> Executor::collect(session::Execution& execution, const resolved::PlanPtr& plan) {
    return execution.collect(plan);
}

Stored Executor::materialize(session::Execution& execution, const resolved::PlanPtr& plan) {
    return execution.materialize(plan);
}

table::Files Executor::write(session::Execution& execution, const resolved::PlanPtr& rows,
                             table::Transaction& transaction) {
    return transaction.write(*execution.run(rows), {});
}

}  // namespace lochan::pipeline
