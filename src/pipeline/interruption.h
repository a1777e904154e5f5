#pragma once

#include <stop_token>
#include <thread>

namespace lochan::pipeline {

/// While it lives, a first SIGINT or SIGTERM asks the run to stop, so that it removes what it has staged. A second one
/// ends the process as usual. There is one at a time.
class Interruption {
public:
    Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption();

    std::stop_token token() const { return stop_.get_token(); }

private:
    std::stop_source stop_;
    std::thread waiter_;
};

}  // namespace lochan::pipeline
