#pragma once

#include "delta/live_file.h"

struct roaring64_bitmap_s;

namespace lochan::delta {

/// Positions of rows in a file. Any number of threads may read it.
class RowSet {
public:
    RowSet();
    /// From the bytes of a deletion vector; nothing if they are damaged.
    static std::optional<RowSet> deserialize(std::string_view bytes);

    void add(std::span<const uint64_t> positions);
    bool contains(uint64_t position) const;
    uint64_t size() const;
    std::string serialize();

private:
    struct Free {
        void operator()(roaring64_bitmap_s* bitmap) const;
    };
    std::unique_ptr<roaring64_bitmap_s, Free> bitmap_;
};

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
