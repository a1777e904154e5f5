#pragma once

#include "delta/actions.h"

/// A file of JSON lines that is cut off at a line's end is still good JSON, and would pass for a smaller commit. So the
/// first line of each that Lochan writes is a `commitInfo` with a checksum of the others among its tags.
namespace lochan::delta {

std::string to_sealed_lines(const Actions& actions);

/// Reads a whole commit or log compaction file. Fails if it is empty, or has a checksum that does not match.
Actions parse_log_file(std::string_view text, const std::string& path);

}  // namespace lochan::delta
