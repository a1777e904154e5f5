#pragma once

#include <duckdb.h>

#include <memory>

#include "base/types.h"

namespace lochan::engine {

/// Owns a handle of the C API, whose destructors take the handle's address.
template <class Handle, void (*destroy)(Handle*)>
struct Destroyer {
    void operator()(Handle handle) const { destroy(&handle); }
};
template <class Handle, void (*destroy)(Handle*)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, destroy>>;

using LogicalType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;

LogicalType logical_type(const Type& type);

/// Whether values of the engine's type are laid out as Vector expects those of `type`.
bool has_layout_of(duckdb_logical_type actual, const Type& type);

/// The struct that holds a VARIANT.
const Type& variant_storage();

}  // namespace lochan::engine
