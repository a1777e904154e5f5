#include "pipeline/run.h"

#include <algorithm>

#include "pipeline/attempt.h"
#include "pipeline/opened_site.h"
#include "pipeline/restore.h"
#include "session/paths.h"
#include "session/settings.h"

namespace lochan::pipeline {
namespace {

std::string take_lake(const Site& site, Spec& spec) {
    const auto own = spec.configuration.extract(std::string(session::kLakeSetting));
    if (!site.lake.empty()) return site.lake;
    return session::absolute_path(own ? absolute_from(spec.folder, own.mapped()) : "lake");
}

/// Every table as skipped, with the warnings that still hold.
void describe_state(const PipelineState& state, Report& report) {
    for (const DatasetState& dataset : state.datasets) {
        if (dataset.is_retired) continue;
        report.tables.push_back(dataset.report);
        report.tables.back().state = TableState::Skipped;
        report.tables.back().reason = "unchanged";
        report.warnings.insert(report.warnings.end(), dataset.warnings.begin(), dataset.warnings.end());
    }
    for (const CheckState& check : state.checks) report.checks.push_back(check.report);
}

/// Everything that the last run read or wrote.
Inputs all_inputs(const PipelineState& state) {
    Inputs inputs;
    for (const DatasetState& dataset : state.datasets) {
        if (dataset.is_retired) continue;
        for (const Input& input : dataset.inputs) {
            const bool is_table = dataset.table.exists();
            if (input.is_streamed || (is_table ? dataset.feeding == Feeding::WholeQuery : input.name == dataset.name))
                inputs.push_back(input);
        }
        if (dataset.table.exists()) inputs.push_back({.name = dataset.name, .mark = dataset.table});
    }
    for (const CheckState& check : state.checks) inputs.insert(inputs.end(), check.inputs.begin(), check.inputs.end());
    return inputs;
}

bool has_nothing_new(OpenedSite& site, const RunOptions& options, const PipelineState& state) {
    if (options.dry_run || options.full_refresh_all || !options.refresh.empty() || !options.full_refresh.empty())
        return false;
    if (state.folder != site.spec.folder || state.fingerprint != fingerprint_of_files(site.spec)) return false;
    session::Execution execution(site.session.state());
    Observer observer(execution, site.spec.folder);
    return std::ranges::all_of(all_inputs(state), [&](const Input& input) { return observer.is_unchanged(input); });
}

/// One run, which starts again whenever another process has committed first.
class Run {
public:
    Run(const Site& site, const RunOptions& options, Inputs& watched)
        : site_(site), options_(options), watched_(watched), journal_(site_.home), reporter_(site_.home, options) {
        reporter_.report = {.pipeline = site_.spec.name,
                            .folder = site_.spec.folder,
                            .kind = options.dry_run ? "dry_run" : "run",
                            .executor = options.executor != nullptr ? options.executor->name() : "local",
                            .started_ms = clock_ms()};
    }

    Report run() {
        try {
            while (!try_once()) {
            }
            change_states({TableState::Staged}, TableState::Updated);
            const bool records = !options_.dry_run && options_.records_idle_run;
            reporter_.end(options_.dry_run ? RunState::Planned : RunState::Succeeded, last_.run, records);
        } catch (const std::exception& error) {
            reporter_.report.error = error.what();
            if (may_have_committed_) {
                const std::string message =
                    fmt("The run stopped while committing. Run it again to finish it. The cause: {}",
                        reporter_.report.error);
                reporter_.report.error = Error("COMMIT_STATE_UNKNOWN", message).what();
            } else {
                change_states({TableState::Waiting, TableState::Running, TableState::Staged}, TableState::NotUpdated);
            }
            // A pipeline that has never been valid leaves nothing in the lake.
            reporter_.end(may_have_committed_ ? RunState::Interrupted : RunState::Failed, last_.run,
                          !options_.dry_run && last_.number != 0);
        }
        return reporter_.report;
    }

private:
    void change_states(std::initializer_list<TableState> from, TableState to) {
        for (TableReport& table : reporter_.report.tables) {
            if (std::ranges::find(from, table.state) != from.end()) table.state = to;
        }
    }

    bool try_once() {
        Report& report = reporter_.report;
        last_ = options_.dry_run
                    ? journal_.peek()
                    : journal_.settle([&](const std::string& note) { notes_.push_back({"recovery", {}, note}); });
        report.state = RunState::Running;
        report.tables.clear();
        report.checks.clear();
        report.warnings = notes_;
        if (options_.dry_run && journal_.is_pending(last_)) {
            fail("PIPELINE_RUN_UNFINISHED", "Run {} has not finished committing. Run the pipeline to finish it.",
                 last_.run);
        }
        if (has_nothing_new(site_, options_, last_.state)) {
            describe_state(last_.state, report);
            watched_ = all_inputs(last_.state);
            return true;
        }
        Attempt attempt(site_.home, site_.spec, options_, last_, reporter_);
        try {
            const bool is_done = attempt.run();
            may_have_committed_ |= !is_done;
            watched_ = attempt.outside_inputs();
            return is_done;
        } catch (const Overtaken&) {
            return false;
        } catch (const Error&) {
            may_have_committed_ |= attempt.may_have_committed();
            watched_ = attempt.outside_inputs();
            // Another run's commits may be what went wrong.
            if (attempt.may_have_committed() || options_.stop.stop_requested() ||
                journal_.last_number() == last_.number)
                throw;
            return false;
        }
    }

    OpenedSite site_;
    const RunOptions& options_;
    Inputs& watched_;
    Journal journal_;
    Reporter reporter_;
    Entry last_;
    std::vector<RunWarning> notes_;
    bool may_have_committed_ = false;
};

/// The entry that takes the pipeline back to before its last run.
Entry entry_before(const Journal& journal, const Entry& last) {
    const UndoPoint& point = *last.undo;
    Entry entry = journal.read(point.entry);
    for (const Move& move : point.moves) move_marks(entry.state, move);
    if (entry.undo) entry.undo->moves.insert(entry.undo->moves.end(), point.moves.begin(), point.moves.end());
    entry.number = last.number + 1;
    entry.restores = point.tables;
    return entry;
}

void describe_undo(OpenedSite& site, const Entry& undone, Report& report) {
    describe_state(undone.state, report);
    report.warnings.clear();
    report.checks.clear();
    for (TableReport& table : report.tables) table.update.reset();
    for (const TableVersion& restored : undone.undo->tables) {
        const DatasetState* dataset = undone.state.find(restored.dataset);
        const auto table = std::ranges::find(report.tables, shown_name(restored.dataset), &TableReport::name);
        if (table == report.tables.end()) continue;
        table->state = TableState::Updated;
        if (restored.role != Role::Table) {
            if (table->reason == "unchanged") table->reason = "restored";
            continue;
        }
        table->reason = restored.mark.exists() ? fmt("restored to version {}", restored.mark.version)
                                               : "emptied, since that run made it";
        const table::TablePtr now = site.session.find_table(restored.dataset);
        if (now && mark_of(now->latest()) != dataset->table) {
            report.warnings.push_back(
                {"recovery", table->name,
                 fmt("It was written after that run. Those changes are undone too, and remain in its version {}.",
                     now->latest()->version())});
        }
    }
}

}  // namespace

OpenedSite::OpenedSite(const Site& site)
    : spec(site.spec ? *site.spec : read_spec(site.path)),
      session({take_lake(site, spec), site.storage}),
      home{session, spec.name} {
    Origin{"spark-pipeline.yml"}.guard([&] {
        for (const auto& [key, value] : spec.configuration) session.set(key, value);
    });
}

Report run_watching(const Site& site, const RunOptions& options, Inputs& watched) {
    return Run(site, options, watched).run();
}

Report run(const Site& site, const RunOptions& options) {
    Inputs watched;
    return run_watching(site, options, watched);
}

bool is_idle(const Site& site, const RunOptions& options) {
    OpenedSite opened(site);
    const Journal journal(opened.home);
    const Entry last = journal.peek();
    return !journal.is_pending(last) && has_nothing_new(opened, options, last.state);
}

Report undo(const Site& site) {
    OpenedSite opened(site);
    Journal journal(opened.home);
    const RunOptions options;
    Reporter reporter(opened.home, options);
    Report& report = reporter.report;
    report = {.pipeline = opened.spec.name, .folder = opened.spec.folder, .kind = "undo", .started_ms = clock_ms()};
    const Entry last = journal.settle([](const std::string&) {});
    if (!last.undo) {
        fail("PIPELINE_CANNOT_UNDO", "The pipeline {} has no run to undo in the lake {}.", opened.spec.name,
             opened.session.lake());
    }
    report.undone_run = last.undo->run;
    describe_undo(opened, last, report);
    Entry entry = entry_before(journal, last);
    entry.run = last.run;
    try {
        journal.restore(std::move(entry));
    } catch (const Overtaken&) {
        fail("PIPELINE_CONCURRENT_WRITE",
             "Another run or undo has just committed, so nothing was undone. Look at `lochan status`.");
    }
    reporter.end(RunState::Succeeded, last.run, true);
    return report;
}

std::vector<Report> past_runs(const Site& site, size_t limit) { return read_records(OpenedSite(site).home, limit); }

std::vector<Report> past_runs(session::Session& session, const std::string& pipeline, size_t limit) {
    return read_records({session, pipeline}, limit);
}

std::vector<Report> last_runs(session::Session& session) {
    std::vector<Report> reports;
    for (const std::string& pipeline : pipelines_in(session))
        std::ranges::move(past_runs(session, pipeline, 1), std::back_inserter(reports));
    return reports;
}

}  // namespace lochan::pipeline
