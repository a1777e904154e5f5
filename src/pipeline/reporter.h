#pragma once

#include "pipeline/records.h"

namespace lochan::pipeline {

/// A run's report, and those who follow it.
class Reporter {
public:
    explicit Reporter(Home home, std::function<void(const Report&)> progress = {})
        : home_(std::move(home)), progress_(std::move(progress)) {}

    Report report;

    /// Gives the run its number and its record, unless it has them.
    void begin(int64_t last_run);
    void announce();
    /// The run stands or falls whether or not its record can be written.
    void end(RunState state, int64_t last_run, bool records);

private:
    Home home_;
    std::function<void(const Report&)> progress_;
    std::optional<Recorder> recorder_;
};

}  // namespace lochan::pipeline
