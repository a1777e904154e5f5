#include "pipeline/drift.h"

#include <algorithm>
#include <cmath>

#include "plan/resolved_build.h"
#include "session/sources.h"

namespace lochan::pipeline {
namespace {

constexpr size_t kSamplesKept = 20;
constexpr size_t kFewestSamples = 3;
/// Fewer rows than these tell nothing.
constexpr int64_t kFewestRows = 10;
constexpr double kLeastRateChange = 0.05;
constexpr double kDeviations = 4;

std::optional<std::string> count_break(const std::vector<Sample>& history, int64_t rows, bool is_appended) {
    const auto [least, most] = std::ranges::minmax(history, {}, &Sample::rows);
    // A table that grows must not fall back to where it once was.
    const int64_t floor = is_appended ? least.rows : history.back().rows;
    const bool is_low = rows * 2 < floor && floor - rows >= kFewestRows;
    const bool is_high = rows > most.rows * 2 && rows - most.rows >= kFewestRows;
    if (!is_low && !is_high) return std::nullopt;
    return fmt("Its row count breaks from its history: it {} {} rows, against {} in its last {} updates.",
               is_appended ? "gained" : "has", rows,
               least.rows == most.rows ? std::to_string(most.rows) : fmt("{} to {}", least.rows, most.rows),
               history.size());
}

std::optional<std::string> null_rate_break(const std::vector<Sample>& history, const std::string& column, int64_t nulls,
                                           int64_t rows) {
    std::vector<double> rates;
    // Never quite 0 or 1, so that chance has some room.
    double all_nulls = 1;
    double all_rows = 2;
    for (const Sample& sample : history) {
        const auto found = sample.nulls.find(column);
        if (found == sample.nulls.end() || sample.rows_written == 0) continue;
        rates.push_back(static_cast<double>(found->second) / static_cast<double>(sample.rows_written));
        all_nulls += static_cast<double>(found->second);
        all_rows += static_cast<double>(sample.rows_written);
    }
    if (rates.size() < kFewestSamples || rows < kFewestRows) return std::nullopt;
    const double rate = static_cast<double>(nulls) / static_cast<double>(rows);
    const double usual = all_nulls / all_rows;
    const double chance = kDeviations * std::sqrt(usual * (1 - usual) / static_cast<double>(rows));
    const auto [least, most] = std::ranges::minmax(rates);
    if (std::abs(rate - usual) <= chance || (rate > least - kLeastRateChange && rate < most + kLeastRateChange))
        return std::nullopt;
    return fmt(
        "The null rate of {} breaks from its history: {:.0f}% of the rows written, against {:.0f}% to {:.0f}% in its "
        "last {} updates.",
        quote_name_if_needed(column), rate * 100, least * 100, most * 100, rates.size());
}

}  // namespace

std::map<std::string, int64_t> count_nulls(Workspace& workspace, const table::SnapshotPtr& table,
                                           const table::Files& files) {
    const Schema& schema = table->schema();
    std::vector<table::ColumnPath> paths;
    for (const size_t column : table->all_columns()) paths.push_back({column});
    std::vector<bool> may_have_null(schema.size());
    for (const table::FilePtr& file : files) {
        const std::vector<table::ColumnRange> ranges = table->ranges(*file, paths);
        for (size_t i = 0; i < schema.size(); ++i) may_have_null[i] = may_have_null[i] || ranges[i].may_have_null;
    }

    std::map<std::string, int64_t> nulls;
    const resolved::PlanPtr scan = session::scan_files(table, files).plan;
    plan::Exprs counts;
    std::vector<std::string> counted;
    for (size_t i = 0; i < schema.size(); ++i) {
        if (schema[i].type.is_nested()) continue;
        nulls[schema[i].name] = 0;
        if (!may_have_null[i]) continue;
        counted.push_back(schema[i].name);
        counts.push_back(plan::call("count", {plan::make_expr(plan::ResolvedExpr{resolved::column(scan->output[i])})}));
    }
    if (counts.empty()) return nulls;
    const auto query = plan::select(plan::make_relation(plan::ResolvedRelation{scan}), counts);
    const Row row = workspace.executor.collect(workspace.execution, workspace.execution.analyze(*query)).at(0);
    const auto rows = static_cast<int64_t>(table::total_live_rows(files).value_or(0));
    for (size_t i = 0; i < counted.size(); ++i) nulls[counted[i]] = rows - row[i].as_int();
    return nulls;
}

std::vector<RunWarning> add_sample(std::vector<Sample>& history, Sample sample, bool is_appended) {
    std::vector<RunWarning> warnings;
    if (history.size() >= kFewestSamples) {
        if (auto message = count_break(history, sample.rows, is_appended))
            warnings.push_back({"row_count", {}, *message});
    }
    for (const auto& [column, nulls] : sample.nulls) {
        if (auto message = null_rate_break(history, column, nulls, sample.rows_written))
            warnings.push_back({"null_rate", {}, *message});
    }
    history.push_back(std::move(sample));
    if (history.size() > kSamplesKept) history.erase(history.begin());
    return warnings;
}

}  // namespace lochan::pipeline
