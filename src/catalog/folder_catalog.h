#pragma once

#include "catalog/catalog.h"

namespace lochan::catalog {

inline constexpr std::string_view kDefaultSchema = "default";

struct Folder {
    std::shared_ptr<storage::Storage> storage;
    /// Absolute. It is made when it is first written to.
    std::string root;
    Formats formats;
    /// A warehouse of Iceberg's Hadoop catalog and not a lake: schemas nest, are made as tables need them, and names
    /// keep their case.
    bool is_warehouse = false;
};

/// A table is the folder `<root>/<schema>/<table>`. All else is a file under `<root>/<schema>/.lochan`.
CatalogPtr open_folder(Folder folder);

}  // namespace lochan::catalog
