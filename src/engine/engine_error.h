#pragma once

#include <duckdb.h>

#include "base/error.h"

namespace lochan::engine {

/// The error that Spark gives for one of the engine's own. A message that starts with a class in brackets, as from
/// `error('[DIVIDE_BY_ZERO] ...')`, keeps that class.
Error translate_error(duckdb_error_type type, std::string_view message);

/// For the calls that give an error's message alone.
duckdb_error_type error_type_of(std::string_view message);

Error cancelled_error();

}  // namespace lochan::engine
