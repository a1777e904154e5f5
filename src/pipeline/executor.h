#pragma once

#include "files/files.h"
#include "ledger/count.h"
#include "session/execution.h"

namespace lochan::pipeline {

/// Files as a query's input.
struct FileRows {
    /// The records that fit. Scan it with `resolved::scan`.
    resolved::DataSourcePtr source;
    /// The others, as source_file, line, raw and reason, each once. Call it after `source` has been read. It gives a
    /// null plan if there are none, and is empty if bad records were not asked for.
    std::function<session::Execution::Stored()> bad_records;
};

/// The rows that a filter rejects, for a quarantine table.
struct Rejects {
    /// For the Filter node, in place of the condition that was given.
    resolved::ExprPtr condition;
    /// Call it after the filter has run. It gives one STRING column, or a null plan if there are no rows.
    std::function<session::Execution::Stored()> rows;
    /// Forgets those seen so far, before the filter runs again.
    std::function<void()> reset;
};

/// What works on a run's rows. The runner analyzes, keeps state and commits, whichever executor it has, and touches
/// rows only through these calls. This class uses Lochan's own engine.
class Executor {
public:
    virtual ~Executor() = default;

    /// For reports: "local", or where the work is done. It must hold no secret.
    virtual std::string name() const { return "local"; }
    /// Called with each run's session, once it has the pipeline's configuration and before any query is analyzed.
    virtual void attach(session::Session& /*session*/) {}
    /// Called when that run's work is over, whatever its outcome, while the session still lives.
    virtual void detach() noexcept {}
    /// Refuses a query that it could not run. Called for each, with empty inputs, before anything is written.
    virtual void admit(const resolved::PlanPtr& /*query*/) {}

    /// `read` has its settings and its chosen files. With `keeps_bad_records`, its mode is DROPMALFORMED.
    virtual FileRows read_files(session::Execution& execution, files::Read read, bool keeps_bad_records);

    /// Keeps `raw`, a STRING, for each row of `input` for which `condition` is not true.
    virtual Rejects watch(session::Execution& execution, const resolved::PlanPtr& input,
                          const resolved::ExprPtr& condition, const resolved::ExprPtr& raw);
    /// Calls `write`, and accounts for the rows.
    virtual ledger::Ledger count(session::Execution& execution, const ledger::Request& request,
                                 const ledger::Write& write);

    /// For a few rows.
    virtual std::vector<Row> collect(session::Execution& execution, const resolved::PlanPtr& plan);
    /// Runs a plan once, for rows that are needed again during this run.
    virtual session::Execution::Stored materialize(session::Execution& execution, const resolved::PlanPtr& plan);
    /// Writes rows that have exactly the table's columns to new files, which the caller adds.
    virtual table::Files write(session::Execution& execution, const resolved::PlanPtr& rows,
                               table::Transaction& transaction);
};

}  // namespace lochan::pipeline
