// lochan-ui serve LAKE PORT, which `lochan ui` starts, and lochan-ui report LAKE PIPELINE, for `lochan status --html`.
// LAKE is empty if the user named none.

#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "base/process.h"
#include "connect/pipelines/python_files.h"
#include "explore/runs.h"
#include "pipeline/opened_site.h"
#include "session/paths.h"
#include "ui/pipelines.h"
#include "ui/report.h"
#include "ui/routes.h"

namespace lochan::ui {
namespace {

/// The lake of the pipeline that the current folder is in, if it is in one.
std::optional<std::string> lake_of_pipeline_here(const std::string& named_lake) {
    try {
        return pipeline::OpenedSite({.lake = named_lake}).session.lake();
    } catch (const Error& error) {
        if (error.error_class() != "PIPELINE_SPEC_FILE_NOT_FOUND") std::cerr << error.what() << '\n';
        return std::nullopt;
    }
}

/// Until a signal ends the process. Commits are atomic, so work that is still running needs no orderly end.
void serve(const std::string& named_lake, int port) {
    // As for `lochan run`: the order of a Python set must not change a pipeline's definition.
    setenv("PYTHONHASHSEED", "0", 1);
    HttpServer server(port, security_headers());
    const Guard guard(server.port());
    const auto pipelines_lake = lake_of_pipeline_here(named_lake);
    Api api(pipelines_lake.value_or(named_lake.empty() ? session::absolute_path("lake") : named_lake));
    Pipelines pipelines(api, connect::read_python_files);
    if (pipelines_lake) pipelines.open(".");

    std::cout << guard.address() << '\n' << std::flush;
    std::cerr << fmt("Open that address to see the lake {}. Ctrl-C stops the server.\n", api.lake());
    server.serve([&](const Request& request) { return route(request, guard, api); });
    fail("CANNOT_LISTEN", "The server can no longer take connections. Start it again.");
}

void write_report(const pipeline::Site& site) {
    const std::vector<pipeline::Report> runs = pipeline::past_runs(site, explore::kShownRuns);
    const std::string page = report_page(runs);
    if (isatty(STDOUT_FILENO) == 0) {
        if (!(std::cout << page << std::flush)) fail("STORAGE_FAILURE", "Could not write the output.");
        return;
    }
    const std::string path = session::absolute_path(replace_all(runs[0].pipeline, "/", "-") + "-report.html");
    storage::local_storage()->replace(path, page);
    std::cerr << fmt("Wrote {}\n", path);
}

}  // namespace
}  // namespace lochan::ui

int main(int count, char** arguments) {
    if (count != 4) {
        std::fputs("Start the server with `lochan ui`.\n", stderr);
        return 2;
    }
    lochan::raise_process_limits();
    int status = 0;
    try {
        if (std::string_view(arguments[1]) == "report") {
            lochan::ui::write_report({.path = arguments[3], .lake = arguments[2]});
        } else {
            lochan::ui::serve(arguments[2], std::stoi(arguments[3]));
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        status = 1;
    }
    // Background threads may still be running, so statics must not be destroyed under them.
    std::quick_exit(status);
}
