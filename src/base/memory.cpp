#include "base/memory.h"

#include <unistd.h>

#include <charconv>
#include <cmath>
#include <fstream>

#include "base/error.h"

namespace lochan {
namespace {

/// The least limit of a cgroup and of those above it. One without a limit has "max", or no such file.
uint64_t cgroup_limit(std::string_view root, std::string group, std::string_view file) {
    uint64_t least = UINT64_MAX;
    while (true) {
        if (uint64_t limit = 0; std::ifstream(fmt("{}{}/{}", root, group, file)) >> limit)
            least = std::min(least, limit);
        if (group.find('/') == std::string::npos) return least;
        group.resize(group.rfind('/'));
    }
}

uint64_t machine_memory() {
    auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::vector<std::string> parts = split(line, ':');
        if (parts.size() != 3) continue;
        if (parts[1].empty()) bytes = std::min(bytes, cgroup_limit("/sys/fs/cgroup", parts[2], "memory.max"));
        if (parts[1] == "memory")
            bytes = std::min(bytes, cgroup_limit("/sys/fs/cgroup/memory", parts[2], "memory.limit_in_bytes"));
    }
    return bytes;
}

}  // namespace

uint64_t parse_memory_limit(std::string_view text) {
    constexpr std::string_view kPrefixes = "kmgt";
    constexpr double kLargest = 1e18;
    double number = 0;
    const char* end = text.end();
    const std::string unit = ascii_lower(trim({std::from_chars(text.begin(), end, number).ptr, end}));
    const size_t prefix = unit.empty() ? std::string_view::npos : kPrefixes.find(unit[0]);
    double bytes = 0;
    if (prefix != std::string_view::npos && (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib")) {
        bytes = number * std::pow(unit.size() == 2 ? 1000.0 : 1024.0, static_cast<double>(prefix + 1));
    }
    if (bytes >= kMemoryPerThread && bytes < kLargest) return static_cast<uint64_t>(bytes);
    fail("INVALID_CONF_VALUE", "'{}' is not a memory limit. Write a size of at least 256MB, such as 4GB.", text);
}

uint64_t memory_limit() {
    static const uint64_t limit = [] {
        const char* text = std::getenv(kMemoryLimitVariable);
        return text != nullptr ? parse_memory_limit(text) : std::max(kMemoryPerThread, machine_memory() / 4 * 3);
    }();
    return limit;
}

// The rest is for the program itself, tables' metadata and what the allocator keeps.
uint64_t engine_budget() { return memory_limit() / 8 * 5; }
uint64_t buffer_budget() { return memory_limit() / 4; }

}  // namespace lochan
