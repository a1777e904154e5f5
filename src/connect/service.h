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
    /// Makes the session of an id that is new.
    using Open = std::function<std::shared_ptr<Client>(const std::string& id, const std::string& address)>;

    explicit Service(Open open) : open_(std::move(open)) {}

    /// Serves, with a new token, for as long as the result lives. Port 0 takes any free one.
    std::unique_ptr<Server> listen(int port);
    /// With the token.
    const std::string& address() const { return address_; }

private:
    using Handler = std::function<void(Client&, const Message& request, Exchange&)>;

    std::vector<Method> methods();
    Method method(std::string_view name, std::string_view request_type, Handler handler);
    std::shared_ptr<Client> client(const Message& request);
    void release(Client& client);

    Open open_;
    std::string address_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Client>> clients_;
};

}  // namespace lochan::connect
