#include "pipeline/command.h"

#include <unistd.h>

#include <iostream>
#include <thread>

#include "pipeline/inputs.h"
#include "pipeline/interruption.h"
#include "pipeline/json_form.h"
#include "pipeline/opened_site.h"

namespace lochan::pipeline {

LOCHAN_JSON_FORM(Site, path, lake)
LOCHAN_JSON_FORM(RunOptions, dry_run, refresh, full_refresh, full_refresh_all)
LOCHAN_JSON_FORM(RunCommand, site, options, watch, remote, format)

namespace {

constexpr auto kWatchInterval = std::chrono::milliseconds(250);
/// How often a watch runs a pipeline that depends on the time, or that has failed.
constexpr int64_t kRetryMs = 60'000;

/// A line for each table as it is done. On a terminal, the one that is running shows too.
class ProgressLines {
public:
    void operator()(const Report& report) {
        if (std::exchange(has_open_line_, false)) std::cerr << "\r\x1B[K";
        for (size_t i = 0; i < report.tables.size(); ++i) {
            const TableReport& table = report.tables[i];
            const std::string start = fmt("[{}/{}] {}", i + 1, report.tables.size(), table.name);
            if (table.state == TableState::Running && is_terminal_) {
                std::cerr << start << " ..." << std::flush;
                has_open_line_ = true;
            } else if (table.state == TableState::Staged && table.update && shown_.insert(table.name).second) {
                std::cerr << fmt("{}: staged in {} ms\n", start, table.update->ended_ms - table.update->started_ms);
            }
        }
    }

private:
    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
    bool has_open_line_ = false;
    std::set<std::string> shown_;
};

void print_report(const Report& report, const RunCommand& command) {
    if (command.format == "json") {
        std::cout << json_text(report) << '\n';
    } else if (report.state == RunState::Succeeded && !report.changes_tables() && report.warnings.empty()) {
        std::cout << fmt("Nothing new: every table of {} is skipped.\n", report.pipeline);
    } else {
        std::cout << to_text(report, false);
    }
    std::cout << std::flush;
    if (!report.error.empty()) std::cerr << report.error << '\n';
}

/// The state of the pipeline's files and of its inputs, which is nothing if they cannot be looked at just now.
std::optional<std::pair<std::string, Inputs>> look_again(const Site& site, const Inputs& inputs) try {
    OpenedSite opened(site);
    session::Execution execution(opened.session.state());
    return std::pair(fingerprint_of_files(opened.spec), Observer(execution, opened.spec.folder).with_marks(inputs));
} catch (const Error&) {
    return std::nullopt;
}

/// Returns once something differs from `seen` and has stopped changing, so that a file is not taken half written.
void wait_for_change(const Site& site, const std::pair<std::string, Inputs>& seen, bool retries,
                     const std::stop_token& stop) {
    const int64_t deadline = clock_ms() + kRetryMs;
    std::optional<std::pair<std::string, Inputs>> previous = seen;
    const auto same_files = [](const auto& a, const auto& b) {
        const auto is_same = [](const Input& x, const Input& y) { return x.kind != Input::Kind::Files || x == y; };
        return a.first == b.first && std::ranges::equal(a.second, b.second, is_same);
    };
    while (!stop.stop_requested() && (!retries || clock_ms() < deadline)) {
        std::this_thread::sleep_for(kWatchInterval);
        const auto now = look_again(site, seen.second);
        if (now && previous && now != seen && same_files(*now, *previous)) return;
        previous = now;
    }
}

void watch(const RunCommand& command, RunOptions options) {
    for (bool is_first = true; !options.stop.stop_requested(); is_first = false) {
        std::pair<std::string, Inputs> seen{fingerprint_of_files(read_spec(command.site.path)), {}};
        options.progress = ProgressLines();
        const Report report = run_watching(command.site, options, seen.second);
        const bool has_failed = !report.error.empty();
        if (is_first || has_failed || report.changes_tables()) {
            print_report(report, command);
            std::cerr << "Watching for changes. Press Ctrl-C to stop.\n";
        }
        // A table starts again only once.
        std::ranges::move(std::exchange(options.full_refresh, {}), std::back_inserter(options.refresh));
        options.full_refresh_all = false;
        options.records_idle_run = false;
        wait_for_change(command.site, seen,
                        has_failed || std::ranges::count(seen.second, Input::Kind::Unknown, &Input::kind) != 0,
                        options.stop);
    }
}

}  // namespace

std::string encode(const RunCommand& command) { return json_text(command); }

RunCommand decode_run_command(const std::string& text) { return nlohmann::json::parse(text); }

int run_command(const RunCommand& command, const ReadPython& read_python, Executor* executor) {
    RunOptions options = command.options;
    options.read_python = read_python;
    options.executor = executor;
    const Interruption interruption;
    options.stop = interruption.token();
    if (command.watch) {
        watch(command, options);
        return 0;
    }
    options.progress = ProgressLines();
    const Report report = run(command.site, options);
    print_report(report, command);
    return report.error.empty() ? 0 : 1;
}

}  // namespace lochan::pipeline
