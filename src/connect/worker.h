#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace lochan::connect {

/// A user's Python function, as the worker needs it.
struct PythonCode {
    /// Names it in later messages.
    std::string id;
    /// JSON that says how to call it.
    std::string description;
    std::string pickled;
};

/// A conversation with Python over a socket; python/lochan/wire.py describes the messages. One thread uses it at a
/// time.
class Worker {
public:
    /// A verb, then its arguments.
    using Parts = std::vector<std::string>;
    /// Called now and then while waiting. It throws to give up.
    using CheckCancelled = std::function<void()>;

    /// Keeps a worker for reuse if its conversation has ended, and else kills it.
    struct Release {
        void operator()(Worker* worker) const;
    };
    using Lease = std::unique_ptr<Worker, Release>;

    /// An idle worker process, or a new one, that has loaded `code`.
    static Lease lease(const PythonCode& code, CheckCancelled check_cancelled);
    /// A new process of `python -m module`, which ends with the object.
    static std::unique_ptr<Worker> start(const char* module, CheckCancelled check_cancelled);
    /// Kills the workers that are not leased.
    static void stop_idle();
    /// Talks to a Python program that listens on a Unix socket.
    static Lease connect(const std::string& path, CheckCancelled check_cancelled);

    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    void send(const Parts& message);
    /// Throws PYTHON_EXCEPTION if the function raised, and PYTHON_WORKER_DIED if the process has gone.
    Parts receive();

private:
    Worker(int socket, pid_t process) : socket_(socket), process_(process) {}

    void wait_for(short events);
    void write(const void* data, size_t size);
    void read(void* data, size_t size);
    [[noreturn]] void fail_as_dead();

    int socket_;
    pid_t process_;
    bool is_busy_ = false;
    std::set<std::string> loaded_;
    CheckCancelled check_cancelled_;
};

}  // namespace lochan::connect
