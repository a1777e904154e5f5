#pragma once

#include "connect/translator.h"

namespace lochan::connect {

/// Carries out a Command message, and puts its result, if it has one, in an ExecutePlanResponse.
void run_command(Translator& translator, const Message& command, const Builder& response);

}  // namespace lochan::connect
