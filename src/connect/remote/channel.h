#pragma once

#include <functional>
#include <memory>

#include "connect/message.h"

namespace lochan::connect {

/// The client's end of one Spark Connect session, which ends with it.
class Channel {
public:
    /// `address` is a connection string, such as `sc://host:15002/;use_ssl=true;token=...`. Nothing is sent yet.
    explicit Channel(std::string_view address);
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    /// `sc://host:port`, without the parameters, which may be secret.
    std::string shown_address() const;

    /// A request to fill in for a method, such as "ExecutePlan".
    Builder request(std::string_view method) const;
    /// Calls `on_response` with each response. An error of Spark's is thrown under its own class. `poll` is called
    /// now and then while it waits, and may throw to end the call.
    void call(std::string_view method, const Builder& request,
              const std::function<void(const Message&)>& on_response = {}, const std::function<void()>& poll = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace lochan::connect
