#pragma once

#include "storage/s3/options.h"
#include "storage/storage.h"

namespace lochan::storage::s3 {

/// The storage for the paths in one bucket. It lasts as long as the process, and all with equal options share it.
Storage& bucket_storage(const BucketOptions& options);

}  // namespace lochan::storage::s3
