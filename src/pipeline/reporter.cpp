#include "pipeline/reporter.h"

namespace lochan::pipeline {

void Reporter::begin(int64_t last_run) {
    report.updated_ms = clock_ms();
    if (!recorder_) recorder_.emplace(home_, report, last_run);
}

void Reporter::announce() {
    report.updated_ms = clock_ms();
    if (recorder_) recorder_->update(report);
    if (progress_) progress_(report);
}

void Reporter::end(RunState state, int64_t last_run, bool records) {
    report.state = state;
    report.updated_ms = clock_ms();
    try {
        if (recorder_) {
            recorder_->finish(report);
        } else if (records) {
            begin(last_run);
        }
    } catch (const Error& error) {
        report.warnings.push_back({"record", {}, fmt("The run's record could not be written. {}", error.message())});
    }
    if (progress_) progress_(report);
}

}  // namespace lochan::pipeline
