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

/// A Python environment that this program is installed in goes before the one that it was built with.
std::string default_python(const fs::path& program_folder) {
    for (const fs::path& python : {program_folder / "python3", fs::path(LOCHAN_BUILD_PYTHON)}) {
        if (fs::exists(python)) return python;
    }
    return "python3";
}

void prepare_environment() {
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    setenv("LOCHAN_SERVER", (folder / "lochan-server").c_str(), 1);
    setenv("LOCHAN_UI", (folder / "lochan-ui").c_str(), 1);
    setenv("LOCHAN_PYTHON", default_python(folder).c_str(), 0);
    if (fs::exists(LOCHAN_PYTHON_PACKAGES)) {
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
