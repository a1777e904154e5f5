#pragma once

#include "session/change/found_rows.h"
#include "session/change/row_marks.h"

namespace lochan::session {

/// Replaces each large file that only has a few columns updated by a copy in which just those are encoded anew.
/// `changed_columns` has, for each of the plan's files, the bits of `FoundRows::bit_of`. Gives the files that it
/// replaced, whose updates are thereby done.
std::vector<int32_t> patch_files(Execution& execution, table::Transaction& transaction, const Destination& destination,
                                 const ChangePlan& plan, const FoundRows& found, const RowMarks& marks,
                                 const std::vector<int64_t>& changed_columns);

}  // namespace lochan::session
