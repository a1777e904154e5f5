#include "pipeline/executor.h"

#include "pipeline/rules.h"
#include "pipeline/side_rows.h"
#include "plan/build.h"
#include "session/expressions.h"
#include "session/state.h"
#include "session/write/rows_to_write.h"

namespace lochan::pipeline {

FileRows Executor::read_files(session::Execution& execution, files::Read read, bool keeps_bad_records) {
    FileRows rows;
    if (keeps_bad_records) {
        const auto bad = std::make_shared<SideRows>(execution.engine(), quarantine_columns());
        read.on_bad_record = [bad](const files::BadRecord& record) { bad->add_once(record); };
        rows.bad_records = [bad] { return bad->stored(); };
    }
    rows.source = files::open(execution.state().storage, std::move(read));
    return rows;
}

Rejects Executor::watch(session::Execution& execution, const resolved::PlanPtr& /*input*/,
                        const resolved::ExprPtr& condition, const resolved::ExprPtr& raw) {
    const auto rejected = std::make_shared<SideRows>(execution.engine(), Schema{{"raw", TypeKind::String}});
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

session::Execution::Stored Executor::materialize(session::Execution& execution, const resolved::PlanPtr& plan) {
    return execution.materialize(plan);
}

table::Files Executor::write(session::Execution& execution, const resolved::PlanPtr& rows,
                             table::Transaction& transaction) {
    return transaction.write(*session::rows_to_write(execution, rows), {});
}

}  // namespace lochan::pipeline
