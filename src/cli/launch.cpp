#include "cli/launch.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.h"

namespace lochan::cli {
namespace {

namespace fs = std::filesystem;

void prepare_environment() {
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    setenv("LOCHAN_SERVER", (folder / "lochan-server").c_str(), 1);
    setenv("LOCHAN_UI", (folder / "lochan-ui").c_str(), 1);
    // An installed program takes nothing from the place in which it was built, even if that is still there.
    const bool is_installed = fs::exists(folder / "../share/lochan");
    const fs::path python = is_installed ? folder / "python3" : LOCHAN_BUILD_PYTHON;
    setenv("LOCHAN_PYTHON", fs::exists(python) ? python.c_str() : "python3", 0);
    if (!is_installed) {
        const char* others = std::getenv("PYTHONPATH");
        const std::string path =
            others != nullptr ? fmt("{}:{}", LOCHAN_PYTHON_PACKAGES, others) : LOCHAN_PYTHON_PACKAGES;
        setenv("PYTHONPATH", path.c_str(), 1);
    }
}

[[noreturn]] void exec(const char* variable, std::vector<std::string> arguments, std::string_view remedy) {
    prepare_environment();
    char* program = std::getenv(variable);
    ensure(program != nullptr, "the environment names the program");
    std::vector<char*> pointers{program};
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    execvp(pointers[0], pointers.data());
    fail("CANNOT_START_PROGRAM", "{} did not start: {}. {}", pointers[0], std::strerror(errno), remedy);
}

}  // namespace

void exec_server(std::vector<std::string> arguments) {
    exec("LOCHAN_SERVER", std::move(arguments), "Build it with `make`.");
}

void exec_ui(std::vector<std::string> arguments) { exec("LOCHAN_UI", std::move(arguments), "Build it with `make`."); }

void exec_python(std::vector<std::string> arguments) {
    exec("LOCHAN_PYTHON", std::move(arguments), "Set LOCHAN_PYTHON to a Python that has pyspark-client.");
}

}  // namespace lochan::cli
