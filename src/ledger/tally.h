#pragma once

#include "ledger/repeats.h"

namespace lochan::ledger {

/// An outline's plan, rewritten to count its rows as it runs.
///
/// The engine moves filters, derives new ones from a join's keys, and stops reading what it no longer needs; any of
/// that would hide rows from a counter. So each condition becomes the argument of a counting kernel, which the engine
/// may not move, and a join's keys are made to depend on one.
class Tally {
public:
    enum class Scope : uint8_t {
        Everything,
        /// Only what cannot be counted later, since it would not come out the same again.
        Unrepeatable,
    };

    /// `root` and `watches` must outlive it.
    Tally(Node& root, std::span<Watch> watches, Scope scope);
    Tally(const Tally&) = delete;
    Tally& operator=(const Tally&) = delete;
    ~Tally();

    const PlanPtr& plan() const { return plan_; }

    /// After the plan has run to its end: puts the counts into the nodes, and the totals into the watches. Gives the
    /// nodes that were not counted, or of which the engine may have skipped rows; each stands for all below it too.
    std::vector<Node*> settle();

private:
    class Builder;
    std::unique_ptr<Builder> builder_;
    PlanPtr plan_;
};

}  // namespace lochan::ledger
