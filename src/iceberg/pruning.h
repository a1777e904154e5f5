#pragma once

#include "iceberg/manifest.h"

namespace lochan::iceberg {

/// What a file's metrics and partition say of a column of `columns`.
table::ColumnRange column_range(const Entry& entry, const Shapes& shapes, const Columns& columns,
                                const table::ColumnPath& column);

/// Rules out, for one filter on `columns`, whole manifests and then single files.
class Pruner {
public:
    Pruner(const table::Predicate& filter, const Shapes& shapes, const Columns& columns);

    bool may_match(const Manifest& manifest) const;
    bool may_match(const Entry& entry) const;

private:
    /// The filter as it applies to the partitions of one spec.
    struct Projection {
        table::Predicate filter;
        Schema fields;
    };

    const table::Predicate& filter_;
    const Shapes& shapes_;
    const Columns& columns_;
    std::map<int32_t, Projection> projections_;
};

}  // namespace lochan::iceberg
