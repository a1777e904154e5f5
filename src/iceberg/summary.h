#pragma once

#include "iceberg/manifest.h"

namespace lochan::iceberg {

/// The counts of a snapshot's summary: what it adds and removes, and the totals that follow from its parent's.
Properties summarize_changes(const Entries& added, const Entries& removed, const RecordPtr& parent);

}  // namespace lochan::iceberg
