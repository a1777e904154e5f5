#include <cstdlib>

#include "cli/command.h"
#include "cli/launch.h"

namespace lochan::cli {

Command submit_command() {
    const auto run = [](const Invocation& invocation) -> int {
        setenv("LOCHAN_LAKE", invocation.lake.c_str(), 1);
        std::vector<std::string> arguments{"-m", "lochan.submit"};
        arguments.insert(arguments.end(), invocation.rest.begin(), invocation.rest.end());
        exec_python(std::move(arguments));
    };
    return {
        .name = "submit",
        .help = "Run a PySpark program: SCRIPT.py, a notebook, a FOLDER of notebooks or -m MODULE, then its arguments",
        .run = run,
        .passes_on_arguments = true};
}

}  // namespace lochan::cli
