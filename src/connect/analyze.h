#pragma once

#include "connect/client.h"

namespace lochan::connect {

/// Answers an AnalyzePlanRequest.
Builder analyze_plan(Client& client, const Message& request);

}  // namespace lochan::connect
