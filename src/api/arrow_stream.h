#pragma once

#include "lochan/arrow_abi.h"
#include "session/session.h"

namespace lochan::api {

/// The stream keeps the session alive.
ArrowArrayStream to_arrow_stream(std::shared_ptr<session::Session> session, session::Result result);

}  // namespace lochan::api
