#pragma once

#include "base/types.h"

namespace lochan::files {

/// A field as it comes out of a plain file: nullable throughout, found by name, and STRING for CHAR and VARCHAR.
Field as_read(Field field);

}  // namespace lochan::files
