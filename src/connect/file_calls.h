#pragma once

#include "connect/message.h"
#include "session/session.h"

// What `dbutils.fs` asks about the files that Python cannot reach itself; see python/lochan/stored_files.py.
namespace lochan::connect {

/// Whether a google.protobuf.Any is such a call.
bool is_file_call(const Message& extension);

/// Gives a file's bytes, or JSON.
std::string run_file_call(session::Session& session, const Message& extension);

}  // namespace lochan::connect
