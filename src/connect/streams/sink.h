#pragma once

#include "connect/client.h"
#include "connect/worker.h"

namespace lochan::connect {

/// Where a stream's batches go.
struct Sink {
    std::string description;
    /// Whether a later run could repeat rows, were there no checkpoint.
    bool needs_checkpoint = false;
    /// May be called again with the last batch's number and rows, after a crash.
    std::function<void(const plan::RelationPtr& rows, const session::Write::Batch& batch)> add;
};

/// For a WriteStreamOperationStart message. `check_stopped` throws once the stream should stop.
Sink open_sink(Client& client, const Message& start, const Schema& schema, Worker::CheckCancelled check_stopped);

}  // namespace lochan::connect
