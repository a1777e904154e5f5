#pragma once

#include "pipeline/run.h"
#include "ui/api.h"

namespace lochan::ui {

/// The calls about pipelines: those that have run in the lake, and those that the user has opened.
class Pipelines {
public:
    Pipelines(Api& api, pipeline::ReadPython read_python);

    /// Gives the pipeline's name.
    std::string open(const std::string& folder);

private:
    /// By name.
    Properties folders();
    Json report(const Json& arguments);
    Json run(const Json& arguments);
    void stop(const std::string& pipeline);

    Api& api_;
    pipeline::ReadPython read_python_;
    std::mutex mutex_;
    Properties opened_;
    std::map<std::string, std::stop_source> running_;
};

}  // namespace lochan::ui
