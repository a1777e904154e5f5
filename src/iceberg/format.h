#pragma once

#include "table/table.h"

namespace lochan::iceberg {

/// Iceberg tables in folders, laid out as the Hadoop catalog does. One for each session.
std::shared_ptr<table::Format> make_format(table::Context context);

/// Starts a table in a folder from a copy of a metadata file, whose data stays where it is. False if there is one.
bool register_in_folder(const std::shared_ptr<storage::Storage>& storage, const std::string& location,
                        const std::string& metadata_file);

}  // namespace lochan::iceberg
