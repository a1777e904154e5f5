#pragma once

#include "delta/live_file.h"

namespace lochan::delta {

// Both note each path in `written`, and take rows as `table::Transaction` describes them.

std::vector<FileAction> write_data_files(const Site& site, const Definition& definition, engine::Source& rows,
                                         const table::WriteOptions& options, std::vector<std::string>& written);
std::vector<FileAction> write_change_files(const Site& site, const Definition& definition, engine::Source& rows,
                                           std::vector<std::string>& written);

/// See `table::Transaction::take`.
FileAction take_data_file(const Site& site, const Definition& definition, const std::string& path,
                          std::vector<std::string>& written);

/// See `table::Transaction::patch`.
std::optional<FileAction> write_patched_file(const Site& site, const Definition& definition, const LiveFile& file,
                                             std::span<const size_t> columns, std::span<const Row> rows);

/// The action for a Parquet file that exists already, with statistics computed by reading it.
FileAction describe_file(const Site& site, const Definition& definition, const std::string& path, const Row& partition);

/// With the deleted ones, reading the file if its statistics do not say.
uint64_t physical_rows(const Site& site, const LiveFile& file);

}  // namespace lochan::delta
