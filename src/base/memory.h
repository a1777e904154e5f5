#pragma once

#include <cstdint>
#include <string_view>

namespace lochan {

/// The environment variable that holds the limit, so that the programs which a command starts have it too.
inline constexpr const char* kMemoryLimitVariable = "LOCHAN_MEMORY_LIMIT";

/// The memory that this process aims to stay within: LOCHAN_MEMORY_LIMIT as it is at the first call, or else three
/// quarters of what the machine or its cgroup has.
uint64_t memory_limit();

/// The engine's share of the limit. Past it, queries spill to disk.
uint64_t engine_budget();
/// The share for the rows that Lochan's own readers and writers hold.
uint64_t buffer_budget();

/// What a thread needs to do its work, and the least limit.
inline constexpr uint64_t kMemoryPerThread = 256'000'000;

/// "512MB", "1.5GiB" or, as in Spark's settings, "4g". Fails for other text, and for less than one thread needs.
uint64_t parse_memory_limit(std::string_view text);

}  // namespace lochan
