#pragma once

#include "delta/live_file.h"

/// From the metadata that a statement asks for to a definition that the protocol allows.
namespace lochan::delta {

/// For a table that keeps its files.
DefinitionPtr altered_definition(const Site& site, const Definition& old, table::Metadata wanted);

/// For a new table, or one whose files all go; `old` may be nullptr.
DefinitionPtr fresh_definition(const Site& site, const Definition* old, table::Metadata wanted);

/// For a table that takes over another version's, or another table's, files.
DefinitionPtr adopted_definition(const Definition& current, const Definition& other);

/// Whether files written with the type `from` can be read as `to` under the type widening feature.
bool is_widening(const Type& from, const Type& to);

}  // namespace lochan::delta
