#pragma once

#include <functional>

#include "base/options.h"
#include "storage/storage.h"

namespace lochan::storage {

/// The local disk and S3, as each path says. `settings` gives a session's, and is asked at every use of S3.
std::shared_ptr<Storage> any_storage(std::function<Properties()> settings);

/// Opens what `engine_path` has given for a file on S3.
std::unique_ptr<Reader> open_engine_path(const std::string& path);

/// Throws INVALID_LOCATION, without showing the name, unless it could be a bucket's.
void require_bucket_name(std::string_view name);

/// Copies a file, through this process, to a path that is not taken.
void copy_file(Storage& storage, const std::string& from, const std::string& to);

/// Whether a failure says that the store takes no writes, so that the write which met it has certainly not happened.
bool is_refused_write(const std::exception& failure);

/// `s3a://` and `s3n://` as `s3://`, the one spelling that storages take. Other paths stay as they are.
std::string with_s3_scheme(std::string_view path);

/// How a table's metadata spells a path: `s3://` as `s3a://`, the only scheme that Hadoop knows without being told.
std::string with_hadoop_scheme(std::string_view path);

}  // namespace lochan::storage
