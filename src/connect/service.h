#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "connect/client.h"
#include "connect/server.h"

namespace lochan::connect {

/// The methods of Spark Connect, and the sessions that they open.
class Service {
public:
    /// `lake` is where each session starts.
    explicit Service(std::string lake) : lake_(std::move(lake)) {}

    /// They refer to this service.
    std::vector<Method> methods();
    /// The address with its token, for Python workers that call back. Set it before clients learn it.
    void set_address(std::string address) { address_ = std::move(address); }

private:
    using Handler = std::function<void(Client&, const Message& request, Exchange&)>;

    Method method(std::string_view name, std::string_view request_type, Handler handler);
    std::shared_ptr<Client> client(const Message& request);
    void release(Client& client);

    std::string lake_;
    std::string address_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Client>> clients_;
};

}  // namespace lochan::connect
