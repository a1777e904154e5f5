#include <cmath>

#include "functions/extract.h"
#include "functions/families.h"
#include "functions/families/aggregation.h"
#include "functions/loops.h"

namespace lochan::functions {
namespace {

using resolved::native;

ExprPtr arithmetic(std::string pattern, Exprs operands) {
    return maybe_null(native(std::move(pattern), std::move(operands), TypeKind::Double));
}

/// Variances are covariances too, because the engine's own fail on NaN and infinity.
ExprPtr covariance(const Call& call, const ExprPtr& a, const ExprPtr& b, bool sample = false) {
    return maybe_null(call.aggregate(sample ? "covar_samp" : "covar_pop", {a, b}, TypeKind::Double));
}

ExprPtr bind_variance(Call& call) {
    const ExprPtr value = call.coerce(0, TypeKind::Double);
    return covariance(call, value, value, !call.name.ends_with("_pop"));
}

ExprPtr bind_deviation(Call& call) {
    const auto root = [](double variance) { return std::sqrt(variance); };
    return resolved::kernel(loop<double>(root), {bind_variance(call)}, TypeKind::Double);
}

ExprPtr bind_covariance(Call& call) {
    coerce_all(call, TypeKind::Double);
    return covariance(call, call[0], call[1], call.name == "covar_samp");
}

/// Population statistics of the rows that have both arguments, `y` and `x`.
class Pairs {
public:
    explicit Pairs(Call& call) : rows_(complete_rows(call)) {}

    ExprPtr count() const { return statistic("count", {kX}); }
    ExprPtr mean_x() const { return statistic("avg", {kX}); }
    ExprPtr mean_y() const { return statistic("avg", {kY}); }
    ExprPtr xx() const { return statistic("covar_pop", {kX, kX}); }
    ExprPtr xy() const { return statistic("covar_pop", {kY, kX}); }
    ExprPtr yy() const { return statistic("covar_pop", {kY, kY}); }
    ExprPtr slope() const { return arithmetic("($0 / nullif($1, 0))", {xy(), xx()}); }

private:
    static constexpr size_t kY = 0;
    static constexpr size_t kX = 1;

    static Call complete_rows(Call& call) {
        coerce_all(call, TypeKind::Double);
        return without_nulls(call, call.arguments);
    }

    ExprPtr statistic(const std::string& function, const std::vector<size_t>& sides) const {
        Exprs inputs;
        for (const size_t side : sides) inputs.push_back(rows_[side]);
        if (!rows_.distinct) return rows_.aggregate(function, inputs, TypeKind::Double);

        // It is the pairs that must be distinct, and not the sides that one statistic reads.
        const ExprPtr pairs = collect(rows_, make_struct(std::vector<std::string>(2), rows_.arguments));
        const auto compute = [=](Values in) -> Value {
            const Value::List& rows = in[0].items();
            const auto count = static_cast<double>(rows.size());
            std::array<double, 2> means{};
            for (const size_t side : {kY, kX}) {
                for (const Value& row : rows) means[side] += row.items()[side].as_double();
                means[side] /= count;
            }
            if (sides.size() == 1) return function == "count" ? count : means[sides[0]];
            const auto distance = [&](const Value& row, size_t side) {
                return row.items()[side].as_double() - means[side];
            };
            double total = 0;
            for (const Value& row : rows) total += distance(row, sides[0]) * distance(row, sides[1]);
            return total / count;
        };
        return resolved::kernel(engine::for_each_row(compute), {pairs}, TypeKind::Double);
    }

    Call rows_;
};

ExprPtr bind_correlation(Call& call) {
    const Pairs pairs(call);
    const auto correlate = [ansi = call.context.ansi](double count, double xy, double xx,
                                                      double yy) -> std::optional<double> {
        if (count <= 1) return std::nullopt;
        const double spread = std::sqrt(xx * count * (yy * count));
        if (spread != 0) return xy * count / spread;
        if (ansi) fail("DIVIDE_BY_ZERO", "`corr` is undefined for a column whose values are all equal.");
        return std::nullopt;
    };
    return maybe_null(resolved::kernel(loop<double, double, double, double>(correlate),
                                       {pairs.count(), pairs.xy(), pairs.xx(), pairs.yy()}, TypeKind::Double));
}

ExprPtr bind_slope(Call& call) { return Pairs(call).slope(); }

ExprPtr bind_intercept(Call& call) {
    const Pairs pairs(call);
    return arithmetic("($0 - $1 * $2)", {pairs.mean_y(), pairs.slope(), pairs.mean_x()});
}

ExprPtr bind_r2(Call& call) {
    const Pairs pairs(call);
    return arithmetic("CASE WHEN $1 = 0 THEN NULL WHEN $2 = 0 THEN 1 ELSE $0 * $0 / ($1 * $2) END",
                      {pairs.xy(), pairs.xx(), pairs.yy()});
}

ExprPtr bind_sum_of_products(Call& call) {
    const Pairs pairs(call);
    const ExprPtr mean = call.name == "regr_sxx" ? pairs.xx() : call.name == "regr_sxy" ? pairs.xy() : pairs.yy();
    return arithmetic("($0 * $1)", {mean, pairs.count()});
}

/// Sums of powers of the distances from the mean, updated value by value so that large means cost no precision.
struct CentralMoments {
    double count = 0;
    double mean = 0;
    double m2 = 0;
    double m3 = 0;
    double m4 = 0;

    void add(double value) {
        count += 1;
        const double delta = value - mean;
        const double share = delta / count;
        mean += share;
        m2 += delta * (delta - share);
        m3 += -3 * share * m2 + delta * (delta * delta - share * share);
        m4 += -4 * share * m3 - 6 * share * share * m2 + delta * (delta * delta * delta - share * share * share);
    }
    double skewness() const { return std::sqrt(count) * m3 / std::sqrt(m2 * m2 * m2); }
    double kurtosis() const { return count * m4 / (m2 * m2) - 3; }
};

ExprPtr bind_shape(Call& call) {
    const auto run = [skewness = call.name == "skewness"](std::span<const engine::Vector> in, engine::Vector& out,
                                                          size_t rows) {
        for (size_t row = 0; row < rows; ++row) {
            CentralMoments moments;
            for (const double value : items_at<double>(in[0], row)) moments.add(value);
            if (moments.m2 == 0) {
                out.set_null(row);
            } else {
                out.data<double>()[row] = skewness ? moments.skewness() : moments.kurtosis();
            }
        }
    };
    return resolved::kernel(run, {collect(call, call.coerce(0, TypeKind::Double))}, TypeKind::Double);
}

}  // namespace

Family aggregate_statistics_family() {
    constexpr Kind kAggregate = Kind::Aggregate;
    return {
        "agg",
        {
            {"var_samp variance", "expr", "The sample variance.", "var_samp(1)", bind_variance, kAggregate},
            {"var_pop", "expr", "The population variance.", "var_pop(1)", bind_variance, kAggregate},
            {"stddev_samp stddev std", "expr", "The sample standard deviation.", "stddev(1)", bind_deviation,
             kAggregate},
            {"stddev_pop", "expr", "The population standard deviation.", "stddev_pop(1)", bind_deviation, kAggregate},
            {"covar_samp", "expr1, expr2", "The sample covariance.", "covar_samp(1, 2)", bind_covariance, kAggregate},
            {"covar_pop", "expr1, expr2", "The population covariance.", "covar_pop(1, 2)", bind_covariance, kAggregate},
            {"corr", "expr1, expr2", "Pearson's correlation coefficient.", "corr(1, 2)", bind_correlation, kAggregate},
            {"skewness", "expr", "The population skewness.", "skewness(1)", bind_shape, kAggregate},
            {"kurtosis", "expr", "The population kurtosis, less 3.", "kurtosis(1)", bind_shape, kAggregate},
            {"regr_slope", "y, x", "The slope of the least-squares line.", "regr_slope(1, 2)", bind_slope, kAggregate},
            {"regr_intercept", "y, x", "Where the least-squares line meets the y axis.", "regr_intercept(1, 2)",
             bind_intercept, kAggregate},
            {"regr_r2", "y, x", "The share of y's variance that the least-squares line explains.", "regr_r2(1, 2)",
             bind_r2, kAggregate},
            {"regr_sxx", "y, x", "The sum of squared distances of x from its mean.", "regr_sxx(1, 2)",
             bind_sum_of_products, kAggregate},
            {"regr_syy", "y, x", "The sum of squared distances of y from its mean.", "regr_syy(1, 2)",
             bind_sum_of_products, kAggregate},
            {"regr_sxy", "y, x", "The sum of products of the distances of x and y from their means.", "regr_sxy(1, 2)",
             bind_sum_of_products, kAggregate},
        }};
}

}  // namespace lochan::functions
