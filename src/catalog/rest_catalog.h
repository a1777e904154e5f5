#pragma once

#include "catalog/catalog.h"

namespace lochan::catalog {

/// An Iceberg REST catalog, by its options in `spark.sql.catalog.NAME.*`. It holds only Iceberg tables.
CatalogPtr open_rest(table::Context context, Properties options);

}  // namespace lochan::catalog
