#pragma once

#include <chrono>

#include "aws/client.h"
#include "base/options.h"

namespace lochan::storage::s3 {

struct BucketOptions {
    aws::Config client;
    int retries = 0;
    /// The longest wait before the first retry. It doubles for each later one.
    std::chrono::milliseconds retry_interval{};
    size_t part_bytes = 0;
    int page_size = 0;

    auto operator<=>(const BucketOptions&) const = default;
};

/// From a session's `fs.s3a.*` settings, its Iceberg catalogs' `s3.*` options and the environment. Refuses a setting
/// that could not be ignored safely.
BucketOptions bucket_options(const std::string& bucket, const Properties& settings);

}  // namespace lochan::storage::s3
