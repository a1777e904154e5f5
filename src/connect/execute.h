#pragma once

#include "connect/client.h"
#include "connect/server.h"

namespace lochan::connect {

/// Answers an ExecutePlanRequest: a command's result, or a query's rows in batches.
void execute_plan(Client& client, const Message& request, Exchange& exchange);

}  // namespace lochan::connect
