#pragma once

#include "files/listing.h"
#include "functions/time_zone.h"

namespace lochan::files {

/// Finds the columns that folders such as `year=2026` name, and sets each file's `partition`. A column has the type
/// that the read's schema gives it, or else the one that Spark infers.
Schema discover_partitions(std::vector<File>& files, const Read& read, const functions::TimeZone& zone);

/// `year=2026/month=1/` for the first columns, as many as there are values.
std::string partition_path(const Schema& columns, const Row& values, const functions::TimeZone& zone);

}  // namespace lochan::files
