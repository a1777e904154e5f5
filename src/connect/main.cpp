// lochan-server LAKE PORT [DESCRIPTOR]: what `lochan serve` and the Python package start.
//
// It prints its address and serves until a signal ends it. Given the descriptor of a socket, it writes the address
// there instead, and also ends when the other side closes.
//
// lochan-server --run COMMAND: `lochan run`, for a pipeline that needs Python or runs on Spark.
// lochan-server --ledger COMMAND: `lochan ledger`, for one that needs Python.

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "base/error.h"
#include "base/process.h"
#include "connect/pipelines/python_files.h"
#include "connect/remote/spark_executor.h"
#include "connect/service.h"
#include "connect/worker.h"
#include "pipeline/command.h"
#include "pipeline/ledger_command.h"

namespace lochan::connect {
namespace {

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

    Service service(
        [&](const std::string& id, const std::string& address) { return std::make_shared<Client>(id, lake, address); });
    const std::unique_ptr<Server> server = service.listen(port);
    dprintf(parent.value_or(STDOUT_FILENO), "%s\n", service.address().c_str());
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

/// `command` gives the exit status.
[[noreturn]] void run_with_python(const std::function<int()>& command) {
    // So that sets keep their order from run to run, and with it the plans and pickles that Python makes of them.
    setenv("PYTHONHASHSEED", "0", 1);
    raise_process_limits();
    const int status = command();
    Worker::stop_idle();
    std::_Exit(std::fflush(stdout) == 0 ? status : 1);
}

[[noreturn]] void run_pipeline(const std::string& encoded) {
    const pipeline::RunCommand command = pipeline::decode_run_command(encoded);
    const auto executor = command.remote.empty() ? nullptr : spark_executor(command.remote);
    run_with_python([&] { return pipeline::run_command(command, read_python_files, executor.get()); });
}

[[noreturn]] void show_ledger(const std::string& encoded) {
    run_with_python([&] {
        pipeline::ledger_command(pipeline::decode_ledger_command(encoded), read_python_files);
        return 0;
    });
}

}  // namespace
}  // namespace lochan::connect

int main(int count, char** arguments) {
    if (count != 3 && count != 4) {
        std::fputs("Start the server with `lochan serve`.\n", stderr);
        return 2;
    }
    try {
        if (std::string_view(arguments[1]) == "--run") lochan::connect::run_pipeline(arguments[2]);
        if (std::string_view(arguments[1]) == "--ledger") lochan::connect::show_ledger(arguments[2]);
        lochan::connect::serve(arguments[1], std::stoi(arguments[2]),
                               count == 4 ? std::optional(std::stoi(arguments[3])) : std::nullopt);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
