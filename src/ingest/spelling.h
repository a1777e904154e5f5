#pragma once

#include "csv/convert.h"
#include "ingest/ingest.h"

namespace lochan::ingest {

/// How one column of one file writes its values. Where one is unknown, a value that needs it is bad.
struct Habits {
    std::optional<char> decimal_mark;
    std::optional<DateOrder> date_order;
};

/// Reads values as people write them. Unless `rounds`, a decimal with more digits than its type has is bad.
csv::Spelling spelling_of(const Field& field, Habits habits, const functions::TimeZone& zone, bool rounds);

}  // namespace lochan::ingest
