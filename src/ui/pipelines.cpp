#include "ui/pipelines.h"

#include "explore/runs.h"
#include "sql/parser.h"

namespace lochan::ui {
namespace {

std::string pipeline_in(const Json& arguments) { return arguments.at("pipeline").get<std::string>(); }

}  // namespace

Pipelines::Pipelines(Api& api, pipeline::ReadPython read_python) : api_(api), read_python_(std::move(read_python)) {
    api.add("pipelines", [this](const Json&) {
        Json list = Json::array();
        for (const auto& [name, folder] : folders()) list.push_back({{"name", name}, {"folder", folder}});
        return list;
    });
    api.add("open-pipeline", [this](const Json& in) { return Json(open(in.at("folder").get<std::string>())); });
    api.add("runs", [this](const Json& in) {
        return explore::summarize_runs(pipeline::past_runs(api_.browser(), pipeline_in(in), explore::kShownRuns));
    });
    api.add("report", [this](const Json& in) { return report(in); });
    api.add_job("run-pipeline", [this](Job&, const Json& in) { return run(in); });
    api.add("stop-pipeline", [this](const Json& in) {
        stop(pipeline_in(in));
        return Json();
    });
    api.add_job("figure-rows", [this](Job& job, const Json& in) {
        const explore::FigureAddress address{sql::parse_name(in.at("table").get<std::string>()),
                                             in.at("run").get<int64_t>(), in.at("flow").get<size_t>(),
                                             in.at("figure").get<int>()};
        return api_.keep(explore::figure_rows(job.session(), address, read_python_));
    });
}

std::string Pipelines::open(const std::string& folder) {
    const pipeline::Spec spec = pipeline::read_spec(folder);
    const std::lock_guard lock(mutex_);
    opened_[spec.name] = spec.folder;
    return spec.name;
}

Properties Pipelines::folders() {
    Properties found;
    for (const pipeline::Report& last : pipeline::last_runs(api_.browser())) found[last.pipeline] = last.folder;
    const std::lock_guard lock(mutex_);
    for (const auto& [name, folder] : opened_) found[name] = folder;
    return found;
}

Json Pipelines::report(const Json& arguments) {
    const std::string name = pipeline_in(arguments);
    const int64_t wanted = arguments.value("run", int64_t{0});
    std::vector<pipeline::Report> runs = pipeline::past_runs(api_.browser(), name, 1);
    if (wanted > 0) {
        if (!runs.empty() && runs[0].run > wanted) {
            runs = pipeline::past_runs(api_.browser(), name, runs[0].run - wanted + 1);
        }
        std::erase_if(runs, [&](const pipeline::Report& run) { return run.run != wanted; });
        if (runs.empty()) fail("PIPELINE_RUN_NOT_FOUND", "There is no record of a run {} of {}.", wanted, name);
    }
    const std::lock_guard lock(mutex_);
    return {{"report", runs.empty() ? Json() : Json(runs[0])}, {"stoppable", running_.contains(name)}};
}

Json Pipelines::run(const Json& arguments) {
    const std::string name = pipeline_in(arguments);
    const auto folder = lookup(folders(), name);
    if (!folder) fail("PIPELINE_NOT_FOUND", "No pipeline named {} has run in this lake. Open its folder first.", name);
    const pipeline::Site site{.path = *folder, .lake = api_.lake()};
    pipeline::RunOptions options{.dry_run = arguments.value("dryRun", false),
                                 .full_refresh_all = arguments.value("fullRefresh", false),
                                 .read_python = read_python_};
    if (options.dry_run) return pipeline::run(site, options);

    {
        const std::lock_guard lock(mutex_);
        if (running_.contains(name)) fail("PIPELINE_ALREADY_RUNNING", "{} is running. Wait for it, or stop it.", name);
        options.stop = running_[name].get_token();
    }
    const std::shared_ptr<void> ending(nullptr, [&](void*) {
        const std::lock_guard lock(mutex_);
        running_.erase(name);
    });
    return pipeline::run(site, options);
}

void Pipelines::stop(const std::string& pipeline) {
    const std::lock_guard lock(mutex_);
    if (const auto found = running_.find(pipeline); found != running_.end()) found->second.request_stop();
}

}  // namespace lochan::ui
