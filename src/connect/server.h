#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lochan::connect {

/// One gRPC call, as serialised messages.
class Exchange {
public:
    virtual ~Exchange() = default;
    /// The next request; nothing after the last.
    virtual std::optional<std::string> read() = 0;
    /// False if the client has gone.
    virtual bool write(std::string response) = 0;
};

/// What a method throws to end its call with an error.
struct CallFailure {
    std::string message;
    /// A serialised google.rpc.Status, whose code is INTERNAL and whose message is `message`.
    std::string details;
};

struct Method {
    /// Such as "/spark.connect.SparkConnectService/Config".
    std::string path;
    /// Runs on a thread of its own, and may block.
    std::function<void(Exchange&)> run;
};

/// Serves gRPC on the loopback interface, to clients that present the token.
class Server {
public:
    /// Port 0 takes any free one.
    Server(int port, std::string token, std::vector<Method> methods);
    ~Server();

    int port() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace lochan::connect
