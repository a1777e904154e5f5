#pragma once

#include "explore/json.h"
#include "session/session.h"

// `form` names a volume, files in it, a table, and the options of `lochan ingest`.
namespace lochan::explore {

using ReportProgress = std::function<void(Json progress)>;

/// How the first records would be read, and which would be quarantined. Writes nothing.
Json preview_load(session::Session& session, const Json& form, const ReportProgress& report);

/// Loads the files, and gives the counts.
Json load(session::Session& session, const Json& form, const ReportProgress& report);

}  // namespace lochan::explore
