#include <cstdlib>
#include <filesystem>
#include <memory>

#include "cli/command.h"
#include "cli/launch.h"

namespace lochan::cli {

Command submit_command() {
    const auto with_ledger = std::make_shared<bool>(false);
    const auto run = [=](const Invocation& invocation) -> int {
        if (*with_ledger && !invocation.rest.empty()) {
            const std::string& program =
                invocation.rest.at(invocation.rest[0] == "-m" && invocation.rest.size() > 1 ? 1 : 0);
            setenv("LOCHAN_LEDGER_JOB", std::filesystem::weakly_canonical(program).filename().c_str(), 1);
        }
        setenv("LOCHAN_LAKE", invocation.lake.c_str(), 1);
        std::vector<std::string> arguments{"-m", "lochan.submit"};
        arguments.insert(arguments.end(), invocation.rest.begin(), invocation.rest.end());
        exec_python(std::move(arguments));
    };
    return {
        .name = "submit",
        .help = "Run a PySpark program: SCRIPT.py, a notebook, a FOLDER of notebooks or -m MODULE, then its arguments",
        .options = {{"--ledger", "Account for the rows of each table that it writes", Option::Takes::Nothing,
                     [=](const std::string&) { *with_ledger = true; }}},
        .run = run,
        .passes_on_arguments = true};
}

}  // namespace lochan::cli
