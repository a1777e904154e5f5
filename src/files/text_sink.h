#pragma once

#include <functional>

#include "files/files.h"

namespace lochan::files {

/// Which columns of the rows are stored in files, and which name their folders.
struct Columns {
    Schema stored;
    Schema partition;
    /// The positions in the rows of the stored columns, then of the partition columns.
    std::vector<size_t> order;
};

/// A fresh path for a partition's next file, whose name ends in `extension`.
using NewPath = std::function<std::string(const Row& partition, std::string_view extension)>;

/// Writes CSV, JSON, XML or text files, and gives the number of rows.
uint64_t write_text(storage::Storage& storage, engine::Source& rows, const Write& write, const Columns& columns,
                    const NewPath& new_path);

uint64_t max_file_rows(const Options& options);

}  // namespace lochan::files
