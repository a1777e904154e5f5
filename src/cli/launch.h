#pragma once

#include <string>
#include <vector>

// Handing this process over to the Spark Connect server, the web page's server or Python. All get an environment in
// which they find each other: LOCHAN_SERVER, LOCHAN_UI, LOCHAN_PYTHON and PYTHONPATH.
namespace lochan::cli {

[[noreturn]] void exec_server(std::vector<std::string> arguments);
[[noreturn]] void exec_ui(std::vector<std::string> arguments);
[[noreturn]] void exec_python(std::vector<std::string> arguments);

}  // namespace lochan::cli
