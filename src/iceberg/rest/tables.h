#pragma once

#include "iceberg/rest/client.h"
#include "table/table.h"

namespace lochan::iceberg::rest {

/// Null if the catalog has no such table.
table::TablePtr open_table(const table::Context& context, const std::shared_ptr<Client>& client, const Name& schema,
                           const std::string& name);

/// The catalog chooses the location, and has the table once the transaction commits.
std::unique_ptr<table::Transaction> create_table(const table::Context& context, const std::shared_ptr<Client>& client,
                                                 const Name& schema, const std::string& name,
                                                 const table::Metadata& metadata);

}  // namespace lochan::iceberg::rest
