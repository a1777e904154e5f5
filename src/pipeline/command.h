#pragma once

#include "pipeline/run.h"

/// The body of `lochan run`, which lochan-server shares for pipelines that need Python or Spark.
namespace lochan::pipeline {

struct RunCommand {
    /// Without a storage.
    Site site;
    /// Without the members from `read_python` on.
    RunOptions options;
    bool watch = false;
    /// For an executor's maker: `--remote`.
    std::string remote;
    /// "text" or "json".
    std::string format = "text";
};

/// To hand a command to another program.
std::string encode(const RunCommand& command);
RunCommand decode_run_command(const std::string& text);

/// Runs, with progress on standard error and the report on standard output. Gives the exit status.
int run_command(const RunCommand& command, const ReadPython& read_python = {}, Executor* executor = nullptr);

}  // namespace lochan::pipeline
