#pragma once

#include "ui/api.h"
#include "ui/guard.h"

namespace lochan::ui {

/// Answers any request, with an error's JSON if need be.
Response route(const Request& request, const Guard& guard, Api& api);

}  // namespace lochan::ui
