#pragma once

#include "plan/table_definition.h"
#include "session/execution.h"

namespace lochan::session {

/// Carries out a change of an Iceberg table's partition fields, write order, identifier fields, branches or tags. False
/// for any other change or table.
bool alter_iceberg(const Object& object, const plan::TableChange& change);

}  // namespace lochan::session
