#pragma once

#include <mutex>

#include "engine/query.h"
#include "files/files.h"
#include "session/execution.h"

namespace lochan::pipeline {

/// Rows that a running query sets aside. Any thread may add. Past a few megabytes they move to the engine, which
/// spills to disk.
class SideRows {
public:
    SideRows(engine::Engine& engine, Schema schema) : engine_(engine), schema_(std::move(schema)) {}

    void add(Row row);
    /// Each scan of a file gives its bad records in order, so one on a line that has been passed is a repeat.
    void add_once(const files::BadRecord& record);
    void clear();
    /// With a null plan if there are none.
    session::Execution::Stored stored();

private:
    void append(Row row);
    void move_to_engine();

    engine::Engine& engine_;
    Schema schema_;
    std::mutex mutex_;
    std::vector<std::shared_ptr<const engine::Materialized>> moved_;
    std::vector<Row> buffer_;
    uint64_t buffered_bytes_ = 0;
    std::map<std::string, uint64_t> last_lines_;
};

}  // namespace lochan::pipeline
