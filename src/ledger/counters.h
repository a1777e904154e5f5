#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "ledger/repeats.h"

/// Counters that a running query feeds through kernels, from many threads. Each must outlive the query. The kernels are
/// not deterministic, so that the engine runs them exactly once for each row, where they stand.
namespace lochan::ledger {

/// A set of row numbers.
class SeenRows {
public:
    /// Adds each number that is not NULL. If `is_new` is given, it tells for each row whether its number was not there.
    void add(const engine::Vector& numbers, size_t rows, bool* is_new = nullptr);
    int64_t size() const;

private:
    /// Held alone only to grow.
    std::shared_mutex mutex_;
    std::vector<uint64_t> words_;
};

class RowCounter {
public:
    /// True for each row.
    ExprPtr count();
    /// The row's number: 0, 1 ... in no order.
    ExprPtr number();
    int64_t rows() const { return rows_; }

private:
    std::atomic<int64_t> rows_ = 0;
};

/// How many rows fail each of some conditions first.
class FailureCounter {
public:
    /// Whether the row passes. A condition is evaluated only if those before it hold.
    ExprPtr passes(const Exprs& conditions);
    /// True for each row.
    ExprPtr observe(const ExprPtr& condition);

    int64_t failed(size_t condition) const { return counts_[condition + 1]; }
    int64_t passed() const { return counts_[0]; }
    int64_t rows() const;

private:
    ExprPtr tally(const Exprs& conditions, bool keeps_all);

    std::vector<std::atomic<int64_t>> counts_;
};

/// What became of the numbered rows of one or two inputs.
struct MatchCounter {
    /// True for each row. A number is NULL where a join pads. `right` may be null.
    ExprPtr observe(const ExprPtr& left, const ExprPtr& right);

    std::atomic<int64_t> rows = 0;
    std::atomic<int64_t> left_alone = 0;
    std::atomic<int64_t> right_alone = 0;
    /// With the rows that stand alone.
    SeenRows lefts;
    SeenRows rights;
};

struct GroupCounter {
    /// True for each group. Only those for which `in_first_set` holds are added up.
    ExprPtr observe(const ExprPtr& size, const ExprPtr& in_first_set);

    std::atomic<int64_t> rows = 0;
    std::atomic<int64_t> members = 0;
    /// Those of the first set that have any members.
    std::atomic<int64_t> groups = 0;
};

/// Totals of values, with each numbered row once and as often as it comes.
class TotalCounter {
public:
    /// True for each row.
    ExprPtr observe(const ExprPtr& number, const Exprs& values);
    Totals totals(size_t value) const;

    struct Sum {
        int64_t count = 0;
        Int128 exact = 0;
        long double inexact = 0;
        bool has_overflowed = false;

        void add(const Sum& other);
    };

private:
    void add(std::span<const engine::Vector> arguments, size_t rows);

    SeenRows seen_;
    engine::Types types_;
    std::mutex mutex_;
    /// For each value: over first rows, and over repeats.
    std::vector<std::array<Sum, 2>> sums_;
};

}  // namespace lochan::ledger
