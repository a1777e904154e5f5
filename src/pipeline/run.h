#pragma once

#include <functional>
#include <stop_token>

#include "pipeline/definition/load.h"
#include "pipeline/report.h"

/// Running a pipeline, and looking at its runs. Any number of threads and processes may do so at once.
namespace lochan::pipeline {

class Executor;

/// Which pipeline, in which lake.
struct Site {
    /// The spec, or a folder at or below the one that holds it.
    std::string path = ".";
    /// Absolute. If empty, the spec's spark.sql.warehouse.dir, and else ./lake.
    std::string lake;
    /// A session's default, if null.
    std::shared_ptr<storage::Storage> storage;
    /// In place of the one at `path`.
    std::optional<Spec> spec;
};

struct RunOptions {
    /// Checks everything that needs no rows, and writes nothing.
    bool dry_run = false;
    /// Tables, as SQL names them. If either list has any, only those named are updated.
    std::vector<std::string> refresh;
    /// These forget what they have taken, and start again.
    std::vector<std::string> full_refresh;
    bool full_refresh_all = false;
    /// Whether a run that finds nothing to do leaves a record.
    bool records_idle_run = true;

    /// Needed if the pipeline has Python files, unless `is_idle`.
    ReadPython read_python;
    /// Lochan's own engine, if null.
    Executor* executor = nullptr;
    /// Called on the running thread whenever the run or one of its tables changes state.
    std::function<void(const Report&)> progress;
    /// Fails the run with OPERATION_CANCELED, unless it has begun to commit.
    std::stop_token stop;
};

/// Brings the tables up to date: all of them, or none. A failure is in the report; this throws only if the spec cannot
/// be read.
Report run(const Site& site, const RunOptions& options = {});

/// Whether `run` would find nothing to do without so much as reading the definition.
bool is_idle(const Site& site, const RunOptions& options = {});

/// Restores the tables of the last run that changed any and is not undone yet, as new commits, and forgets what that
/// run took. Throws if it cannot.
Report undo(const Site& site);

/// Newest first, with one that is still running, in whichever process. Records of the last 1000 runs are kept.
std::vector<Report> past_runs(const Site& site, size_t limit);
/// The same by the pipeline's name, which needs no spec.
std::vector<Report> past_runs(session::Session& session, const std::string& pipeline, size_t limit);
/// The last run of each pipeline that has run in the session's lake, in order of name.
std::vector<Report> last_runs(session::Session& session);

}  // namespace lochan::pipeline
