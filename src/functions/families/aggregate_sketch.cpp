#include <hyperloglog_bias.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "functions/cast.h"
#include "functions/families.h"
#include "functions/families/aggregation.h"
#include "functions/hash.h"
#include "functions/random.h"

namespace lochan::functions {
namespace {

/// HyperLogLog++. A value's hash picks a register and a rank, and a register keeps its greatest rank.
class DistinctEstimator {
public:
    explicit DistinctEstimator(int index_bits) : index_bits_(index_bits) {}

    /// The register and the rank in one number. There are few, so a group can collect the distinct ones.
    int64_t observe(uint64_t hash) const {
        const int rank = std::countl_zero(hash << index_bits_ | uint64_t{1} << (index_bits_ - 1)) + 1;
        return static_cast<int64_t>(hash >> (64 - index_bits_)) * kRanks + rank;
    }

    int64_t estimate(std::span<const int64_t> observations) const {
        std::map<int64_t, int> ranks;
        for (const int64_t observation : observations) {
            int& rank = ranks[observation / kRanks];
            rank = std::max(rank, static_cast<int>(observation % kRanks));
        }
        const double registers = std::ldexp(1, index_bits_);
        const double unused = registers - static_cast<double>(ranks.size());
        double inverse_sum = unused;
        for (const auto& [index, rank] : ranks) inverse_sum += std::ldexp(1, -rank);
        const double raw = alpha(registers) * registers * registers / inverse_sum;
        if (unused > 0 && raw <= 2.5 * registers) return std::llround(registers * std::log(registers / unused));
        return std::llround(raw < 5 * registers && index_bits_ < kUncorrectedBits ? raw - bias(raw) : raw);
    }

private:
    static constexpr int64_t kRanks = 64;
    static constexpr int kUncorrectedBits = 19;

    double alpha(double registers) const {
        constexpr std::array kForFewRegisters = {0.673, 0.697, 0.709};
        return index_bits_ <= 6 ? kForFewRegisters[index_bits_ - 4] : 0.7213 / (1 + 1.079 / registers);
    }

    /// The mean of the measured biases at the six nearest estimates.
    double bias(double raw) const {
        constexpr ptrdiff_t kNeighbours = 6;
        const std::span estimates = hyperloglog::raw_estimate[index_bits_ - 4];
        const std::span biases = hyperloglog::bias[index_bits_ - 4];
        // The estimates are not quite in order, so the search halves its range as Java's does.
        ptrdiff_t first = 0;
        for (ptrdiff_t last = std::ssize(estimates) - 1; first <= last;) {
            const ptrdiff_t middle = (first + last) / 2;
            estimates[middle] < raw ? first = middle + 1 : last = middle - 1;
        }
        ptrdiff_t low = std::max<ptrdiff_t>(first - kNeighbours + 1, 0);
        ptrdiff_t high = std::min(low + kNeighbours, std::ssize(estimates));
        for (; high < std::ssize(estimates) && std::abs(raw - estimates[high]) < std::abs(raw - estimates[low]); ++high)
            ++low;
        return std::accumulate(biases.begin() + low, biases.begin() + high, 0.0) / static_cast<double>(high - low);
    }

    int index_bits_;
};

int index_bits_for(const Call& call) {
    double error = 0.05;
    if (call.size() == 2) {
        if (!call.type(1).is(TypeKind::Double) && !call.type(1).is(TypeKind::Decimal))
            call.unexpected_type(1, "DOUBLE");
        const Value given = cast_value(call.context, call.constant(1), call.type(1), TypeKind::Double);
        error = given.is_null() ? 0 : given.as_double();
    }
    const double bits = std::ceil(2 * std::log(1.106 / error) / std::log(2));
    if (!(bits >= 4 && bits <= 31)) call.mismatch("VALUE_OUT_OF_RANGE", "relativeSD must be from 0.00003 to 0.39");
    return static_cast<int>(bits);
}

ExprPtr bind_approximate_count(Call& call) {
    if (call.type(0).contains(TypeKind::Variant)) refuse("`approx_count_distinct` of VARIANT values");
    const DistinctEstimator estimator(index_bits_for(call));
    show_aggregate(call, call.name, {call[0]});
    const auto observe = [estimator](std::span<const engine::Vector> in, engine::Vector& out, size_t rows) {
        for (size_t row = 0; row < rows; ++row) {
            out.data<int64_t>()[row] = estimator.observe(spark_xxhash64(in[0], row, kSparkHashSeed));
            if (in[0].is_null(row)) out.set_null(row);
        }
    };
    const auto estimate = [estimator](std::span<const engine::Vector> in, engine::Vector& out, size_t rows) {
        for (size_t row = 0; row < rows; ++row)
            out.data<int64_t>()[row] = estimator.estimate(items_at<int64_t>(in[0], row));
    };
    Call distinct = call;
    distinct.distinct = true;
    const ExprPtr observations = collect(distinct, resolved::kernel(observe, {call[0]}, TypeKind::Long));
    return never_null(resolved::kernel(estimate, {observations}, TypeKind::Long));
}

/// Ben-Haim and Tom-Tov's histogram: when there is a bin too many, the two nearest become one.
class Histogram {
public:
    struct Bin {
        double center;
        double height;
    };

    explicit Histogram(size_t most_bins) : most_bins_(most_bins) {}
    const std::vector<Bin>& bins() const { return bins_; }

    void add(double value) {
        const auto place = std::ranges::lower_bound(bins_, value, {}, &Bin::center);
        if (place != bins_.end() && place->center == value) {
            ++place->height;
        } else {
            bins_.insert(place, {value, 1});
            if (bins_.size() > most_bins_) merge_nearest();
        }
    }

private:
    void merge_nearest() {
        const auto gap = [&](size_t i) { return bins_[i + 1].center - bins_[i].center; };
        size_t nearest = 0;
        double ties = 1;
        for (size_t i = 1; i + 1 < bins_.size(); ++i) {
            if (gap(i) < gap(nearest)) {
                nearest = i;
                ties = 1;
            } else if (gap(i) == gap(nearest) && random_.next_uniform() <= 1 / ++ties) {
                nearest = i;
            }
        }
        const Bin left = bins_[nearest];
        const Bin right = bins_[nearest + 1];
        const double height = left.height + right.height;
        bins_[nearest] = {left.center * (left.height / height) + right.center / height * right.height, height};
        bins_.erase(bins_.begin() + static_cast<ptrdiff_t>(nearest) + 1);
    }

    /// Breaks ties, from Spark's seed.
    JavaRandom random_{31183};
    size_t most_bins_;
    std::vector<Bin> bins_;
};

ExprPtr bind_histogram(Call& call) {
    const Type type = coerce_to_measurable(call);
    call.coerce(1, TypeKind::Int);
    const Value most_bins = call.constant(1);
    if (most_bins.is_null()) call.mismatch("UNEXPECTED_NULL", "the number of bins cannot be NULL");
    if (most_bins.as_int() < 2) call.mismatch("VALUE_OUT_OF_RANGE", "there must be at least 2 bins");
    const auto summarise = [=](Values in) {
        Histogram histogram(most_bins.as_int());
        for (const Value& value : in[0].items()) histogram.add(value.as_double());
        Value::List bins;
        for (const auto& bin : histogram.bins())
            bins.push_back(Value::list({from_double_value(bin.center, type), bin.height}));
        return Value::list(std::move(bins));
    };
    const Type bin = Type::structure({{.name = "x", .type = type}, {.name = "y", .type = TypeKind::Double}});
    return resolved::kernel(engine::for_each_row(summarise), {collect(call, as_double_value(call.context, call[0]))},
                            Type::array(bin));
}

}  // namespace

Family aggregate_sketch_family() {
    return {"agg",
            {
                {"approx_count_distinct", "expr[, relativeSD]", "An estimate of the number of distinct values.",
                 "approx_count_distinct(1)", bind_approximate_count, Kind::Aggregate},
                {"histogram_numeric", "expr, nb", "The centres and heights of at most nb bins of uneven width.",
                 "histogram_numeric(1, 4)", bind_histogram, Kind::Aggregate},
            }};
}

}  // namespace lochan::functions
