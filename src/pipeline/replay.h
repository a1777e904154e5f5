#pragma once

#include "ledger/request.h"
#include "pipeline/definition/load.h"
#include "pipeline/report.h"

/// Looking again at the rows that a table's last update read.
namespace lochan::pipeline {

/// A table that a pipeline has written.
struct Written {
    std::string pipeline;
    /// Holds the spec.
    std::string folder;
    /// With its `update`.
    TableReport table;
};

/// Nothing if no pipeline of the session's lake has written this table. It reads no definition.
std::optional<Written> find_written(session::Session& session, const Name& table);

/// For each of `table.update->flows`, the request that was counted, over the same versions and files. The session takes
/// the pipeline's configuration, and must outlive the plans. Fails if the table's definition or one of those files has
/// changed since. `read_python` is needed if the pipeline has Python files.
std::vector<ledger::Request> replay(session::Session& session, const Written& written,
                                    const ReadPython& read_python = {});

}  // namespace lochan::pipeline
