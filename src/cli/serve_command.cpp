#include <cstdio>
#include <memory>

#include "cli/command.h"
#include "cli/launch.h"

namespace lochan::cli {
namespace {

constexpr std::string_view kSparkConnectPort = "15002";
constexpr int kHighestPort = 65535;

bool is_port(const std::string& text) {
    const bool is_number = !text.empty() && text.size() <= 5 && text.find_first_not_of("0123456789") == text.npos;
    return is_number && std::stoi(text) <= kHighestPort;
}

}  // namespace

Command serve_command() {
    const auto port = std::make_shared<std::string>(kSparkConnectPort);
    const auto run = [port](const Invocation& invocation) -> int {
        if (is_port(*port)) exec_server({invocation.lake, *port});
        std::fprintf(stderr, "--port takes a number from 0 to %d, not '%s'.\n", kHighestPort, port->c_str());
        return kWrongUsage;
    };
    return {.name = "serve",
            .help = "Serve Spark Connect on this machine, and print the address for PySpark",
            .options = {{.names = "--port",
                         .help = "The port (15002 by default; 0 for any free one)",
                         .store = [port](const std::string& value) { *port = value; }}},
            .run = run};
}

}  // namespace lochan::cli
