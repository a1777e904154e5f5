#pragma once

#include <optional>

#include "base/value.h"

namespace lochan::lower {

/// What a DataSource may also be, if it knows about its rows without reading them. Positions count through its schema.
class Summary {
public:
    virtual ~Summary() = default;

    /// A value that a column's minimum is at most, or its maximum at least.
    struct Extreme {
        Value reached;
        /// Whether it is that minimum or maximum itself; only then may it be NULL.
        bool is_exact = false;
    };

    virtual std::optional<uint64_t> row_count() const = 0;
    virtual std::optional<Extreme> extreme(size_t position, bool greatest) const = 0;
    virtual uint64_t stored_bytes() const = 0;
    /// Whether learning the wanted values of a column beforehand may spare more than the engine's own skipping does.
    virtual bool gains_by_keys(size_t position) const = 0;
};

}  // namespace lochan::lower
