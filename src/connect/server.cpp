#include "connect/server.h"

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include "base/limits.h"

namespace lochan::connect {
namespace {

using Stream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

class StreamExchange final : public Exchange {
public:
    explicit StreamExchange(Stream& stream) : stream_(stream) {}

    std::optional<std::string> read() override {
        grpc::ByteBuffer buffer;
        std::vector<grpc::Slice> slices;
        if (!stream_.Read(&buffer) || !buffer.Dump(&slices).ok()) return std::nullopt;
        std::string bytes;
        bytes.reserve(buffer.Length());
        for (const auto& slice : slices) bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
        return bytes;
    }

    bool write(std::string response) override {
        auto* owned = new std::string(std::move(response));
        const grpc::Slice slice(
            owned->data(), owned->size(), [](void* bytes) { delete static_cast<std::string*>(bytes); }, owned);
        return stream_.Write(grpc::ByteBuffer(&slice, 1));
    }

private:
    Stream& stream_;
};

/// Takes the same time wherever the two differ.
bool same_secret(std::string_view given, std::string_view secret) {
    unsigned difference = given.size() == secret.size() ? 0 : 1;
    for (size_t i = 0; i < std::min(given.size(), secret.size()); ++i) difference |= given[i] ^ secret[i];
    return difference == 0;
}

/// On the wire every kind of call is a stream each way, so one kind of handler serves them all.
class GenericService final : public grpc::Service {
public:
    GenericService(const std::string& token, std::vector<Method> methods)
        : credential_("Bearer " + token), methods_(std::move(methods)) {
        using Handler = grpc::internal::BidiStreamingHandler<GenericService, grpc::ByteBuffer, grpc::ByteBuffer>;
        for (const Method& method : methods_) {
            const auto run = [&method](GenericService* self, grpc::ServerContext* context, Stream* stream) {
                return self->serve(method, *context, *stream);
            };
            AddMethod(new grpc::internal::RpcServiceMethod(
                method.path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, new Handler(run, this)));
        }
    }

private:
    grpc::Status serve(const Method& method, const grpc::ServerContext& context, Stream& stream) const {
        const auto header = context.client_metadata().find("authorization");
        if (header == context.client_metadata().end() ||
            !same_secret({header->second.data(), header->second.size()}, credential_)) {
            return {grpc::StatusCode::UNAUTHENTICATED,
                    "The token is missing or wrong. Connect to the whole address that `lochan serve` printed."};
        }
        try {
            StreamExchange exchange(stream);
            method.run(exchange);
            return grpc::Status::OK;
        } catch (const CallFailure& failure) {
            return {grpc::StatusCode::INTERNAL, failure.message, failure.details};
        }
    }

    std::string credential_;
    std::vector<Method> methods_;
};

}  // namespace

struct Server::State {
    GenericService service;
    std::unique_ptr<grpc::Server> server;
    int port = 0;
};

Server::Server(int port, std::string token, std::vector<Method> methods)
    : state_(new State{GenericService(token, std::move(methods))}) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(fmt("127.0.0.1:{}", port), grpc::InsecureServerCredentials(), &state_->port);
    // Otherwise a second server could take the same port, and half of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
    // Keeps idle threads, rather than start one for each call.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 4);
    builder.RegisterService(&state_->service);
    state_->server = builder.BuildAndStart();
    if (state_->server == nullptr) {
        fail("CANNOT_LISTEN", "Port {} is taken or not allowed. Choose another with --port, or 0 for any.", port);
    }
}

Server::~Server() = default;

int Server::port() const { return state_->port; }

}  // namespace lochan::connect
