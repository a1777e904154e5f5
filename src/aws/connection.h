#pragma once

#include <aws/s3/S3Client.h>

#include "aws/client.h"

namespace lochan::aws {

/// Starts AWS's library on first use. The client tries each request once.
std::shared_ptr<Aws::S3::S3Client> connect(const Config& config);

}  // namespace lochan::aws
