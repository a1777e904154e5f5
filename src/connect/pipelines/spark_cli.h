#pragma once

#include "connect/client.h"

namespace lochan::connect {

/// Sends a line of progress to the client; false if it has gone.
using SendEvent = std::function<bool(const std::string& message)>;

/// A PipelineCommand, as Spark's own `spark-pipelines` sends them: it makes a graph, defines its parts, and runs it.
/// A client has one graph at a time.
void run_pipeline_command(Client& client, const Message& command, const Builder& result, const SendEvent& send);

}  // namespace lochan::connect
