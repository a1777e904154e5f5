#pragma once

#include <exception>

#include "base/error.h"
#include "connect/server.h"

namespace lochan::connect {

struct Client;

/// Any exception as an Error: one that is not ours is an INTERNAL_ERROR.
Error to_error(const std::exception& exception);

/// The status from which PySpark raises its own exception type, with the error's class.
CallFailure to_failure(const Error& error, Client* client);

}  // namespace lochan::connect
