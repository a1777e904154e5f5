// lochan-server LAKE PORT [DESCRIPTOR]: what `lochan serve` and the Python package start.
//
// It prints its address and serves until a signal ends it. Given the descriptor of a socket, it writes the address
// there instead, and also ends when the other side closes.

#include <fcntl.h>
#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/error.h"
#include "base/process.h"
#include "connect/service.h"
#include "connect/worker.h"

namespace lochan::connect {
namespace {

std::string random_token() {
    std::array<unsigned char, 24> bytes{};
    ensure(getentropy(bytes.data(), bytes.size()) == 0, "the system gives random bytes");
    return join(bytes, "", [](unsigned byte) { return fmt("{:02x}", byte); });
}

void stop_when_closed(int socket) {
    std::thread([socket] {
        char ignored = 0;
        while (read(socket, &ignored, 1) > 0) {
        }
        kill(getpid(), SIGTERM);
    }).detach();
}

[[noreturn]] void serve(const std::string& lake, int port, std::optional<int> parent) {
    // Blocked before any thread starts, so that only `sigwait` gets them.
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&stop_signals, signal);
    pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
    raise_process_limits();

    const std::string token = random_token();
    Service service(lake);
    const Server server(port, token, service.methods());
    const std::string address = fmt("sc://localhost:{}/;token={}", server.port(), token);
    service.set_address(address);
    dprintf(parent.value_or(STDOUT_FILENO), "%s\n", address.c_str());
    if (parent) {
        fcntl(*parent, F_SETFD, FD_CLOEXEC);
        stop_when_closed(*parent);
    }

    int received = 0;
    sigwait(&stop_signals, &received);
    // Commits are atomic, so calls that are still running need no orderly end.
    Worker::stop_idle();
    std::_Exit(0);
}

}  // namespace
}  // namespace lochan::connect

int main(int count, char** arguments) {
    if (count != 3 && count != 4) {
        std::fputs("Start the server with `lochan serve`.\n", stderr);
        return 2;
    }
    try {
        lochan::connect::serve(arguments[1], std::stoi(arguments[2]),
                               count == 4 ? std::optional(std::stoi(arguments[3])) : std::nullopt);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
