#pragma once

#include <cstdint>

#include "base/error.h"

/// The sizes past which input is refused before it can take much time or memory. docs/reliability.md lists them.
namespace lochan {

inline constexpr uint64_t kMaxStatementBytes = uint64_t{64} << 20U;
inline constexpr uint64_t kMaxStatementTokens = 4'000'000;
/// Of a CSV, JSON or text file.
inline constexpr uint64_t kMaxLineBytes = uint64_t{1} << 30U;
/// Of one Spark Connect request. Clients send large data in parts of 16 MiB.
inline constexpr int kMaxMessageBytes = 256 << 20U;
/// Of a file, a table, a struct or a result. It is the default of Spark's CSV option `maxColumns`.
inline constexpr uint64_t kMaxColumns = 20'480;

/// `holder` starts a sentence: "The header".
inline void require_few_columns(uint64_t count, std::string_view holder) {
    if (count > kMaxColumns) fail("TOO_MANY_COLUMNS", "{} has more than {} columns, the limit.", holder, kMaxColumns);
}

}  // namespace lochan
