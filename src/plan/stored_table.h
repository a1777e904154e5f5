#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/types.h"

namespace lochan::resolved {

/// What a DataSource also is if it reads a Delta or Iceberg table.
class StoredTable {
public:
    virtual ~StoredTable() = default;

    /// In full; empty if the table was not reached by a name.
    virtual Name table_name() const = 0;
    virtual std::string table_location() const = 0;
    virtual int64_t table_version() const = 0;
    /// How many rows a scan without filters gives, if that is known without reading them.
    virtual std::optional<uint64_t> known_rows() const = 0;
};

}  // namespace lochan::resolved
