#pragma once

#include "ledger/outline.h"

/// Which values a join may have repeated, and what to say of them.
namespace lochan::ledger {

struct Totals {
    int64_t count_before = 0;
    int64_t count_after = 0;
    std::string sum_before;
    std::string sum_after;
};

/// A value that is summed, averaged, counted or written, and the way that it came.
struct Watch {
    /// The node over whose rows `value` is computed.
    const Node* point = nullptr;
    ExprPtr value;
    std::string column;
    /// Empty for a column of the result.
    std::string function;

    /// From `point` down to where the value arises: the last place that has all that it reads.
    std::vector<const Node*> path;
    /// The lowest input of a join on that path. Two rows hold the same value if they come from the same row of this.
    const Node* grain = nullptr;
    /// If the value arises in a source that holds repeats of it.
    std::optional<Repeat> inherited;
    /// In place of that, the repeats that were found to last from that source's own inputs to `point`.
    std::optional<Repeat> traced;

    /// Once they are measured: over the rows at `point`, with each row of `grain` counted once, and as often as it
    /// came.
    std::optional<Totals> totals;
};

/// Those that pass a join, or come from a source with repeats. They point into `root`.
std::vector<Watch> find_watches(const Node& root, const Request& request);

/// The joins on the watch's path that, by their counts, repeated rows of its side.
std::vector<std::string> repeating_joins(const Watch& watch);

/// Whether so many rows were dropped after an upstream table was read that its repeats may all be gone.
bool is_in_doubt(const Watch& watch);

/// Adds the warnings and the result's repeats, from counted nodes and measured watches.
void add_repeats(Ledger& ledger, std::span<const Watch> watches);

}  // namespace lochan::ledger
