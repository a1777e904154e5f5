#pragma once

#include "delta/live_file.h"
#include "table/row_set.h"

namespace lochan::delta {

using table::RowSet;

/// The file that holds a vector; nothing for an inline one.
std::optional<std::string> vector_path(const std::string& location, const DeletionVector& vector);

/// The rows that a vector deletes; none if there is no vector.
RowSet read_vector(const Site& site, const std::optional<DeletionVector>& vector);

/// Gathers the vectors of a transaction in one file, to pay for one sync.
class VectorWriter {
public:
    DeletionVector add(RowSet rows);
    /// Writes the vectors added since the last call, noting the path in `written` first.
    void flush(const Site& site, std::vector<std::string>& written);

private:
    std::string id_;
    std::string bytes_;
};

}  // namespace lochan::delta
