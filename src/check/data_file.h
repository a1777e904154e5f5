#pragma once

#include "table/table.h"

namespace lochan::check {

/// What reading all of one data file has shown.
struct FileVerdict {
    enum class Kind : uint8_t {
        Whole,
        /// It, or its deletion mask, is missing or is not what was committed.
        Unreadable,
        /// It holds values that its statistics rule out, so filters may skip it wrongly.
        WrongStatistics,
    };
    Kind kind = Kind::Whole;
    std::string problem;
    uint64_t live_rows = 0;
};

FileVerdict check_data_file(storage::Storage& storage, engine::Engine& engine, const table::Snapshot& snapshot,
                            const table::FilePtr& file);

}  // namespace lochan::check
