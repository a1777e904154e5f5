#pragma once

#include "engine/query.h"

namespace lochan::engine {

/// As `Engine::run`, for rows whose order does not matter. All of the engine's threads make them, where they take turns
/// for a streamed result. They also wait for the reader, so it must read on without pause.
std::unique_ptr<Source> run_in_any_order(Engine& engine, Query query);

}  // namespace lochan::engine
