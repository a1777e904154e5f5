#pragma once

#include <optional>
#include <string_view>

#include "functions/time_zone.h"
#include "ingest/ingest.h"

namespace lochan::ingest {

/// A date as people write it: `2026-01-31`, `31.01.2026`, `1/31/26 4:05 PM`, `Jan 31, 2026`. It may be impossible.
struct WrittenDate {
    int year = 0;
    /// As written, unless `order_is_open` is false: then the month is first.
    int first = 0;
    int second = 0;
    bool order_is_open = false;
    bool has_dots = false;
    bool has_short_year = false;
    /// The time of day and its zone, if there is one.
    std::string_view time;

    /// Days since 1970; nothing if there is no such day.
    std::optional<int64_t> days(DateOrder order) const;
    /// Microseconds since 1970. Without `zone` they are on the wall clock, and the text may not name a zone.
    std::optional<int64_t> micros(DateOrder order, const std::optional<functions::TimeZone>& zone) const;
};

std::optional<WrittenDate> read_date(std::string_view text);

}  // namespace lochan::ingest
