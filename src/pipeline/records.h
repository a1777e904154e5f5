#pragma once

#include <condition_variable>
#include <thread>

#include "pipeline/home.h"

/// Each run's report is a JSON file of the table lochan.run_reports, on which the other tables of that schema are
/// views.
namespace lochan::pipeline {

/// Keeps one run's record up to date, for other processes to read.
class Recorder {
public:
    /// Gives the report the next free number above `after`, and writes it.
    Recorder(Home home, Report& report, int64_t after);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    /// Returns at once. The record follows soon.
    void update(const Report& report);
    /// Writes the last form.
    void finish(const Report& report);

private:
    void keep_writing(const std::stop_token& stop);

    Home home_;
    std::string path_;
    std::mutex mutex_;
    std::condition_variable_any woken_;
    Report latest_;
    bool has_changed_ = false;
    std::jthread writer_;
};

/// Newest first.
std::vector<Report> read_records(const Home& home, size_t limit);

}  // namespace lochan::pipeline
