#include "session/upkeep/optimize_report.h"

#include <algorithm>

#include "base/tasks.h"
#include "session/paths.h"

namespace lochan::session {
namespace {

/// A value with its name and type, from which a struct's type and value are built side by side.
struct Item {
    Field field;
    Value value;
};

Item count(std::string name, Value value = {}) { return {{std::move(name), TypeKind::Long}, std::move(value)}; }

Item group(std::string name, const std::vector<Item>& items, bool is_present = true) {
    Schema fields;
    Value::List values;
    for (const Item& item : items) {
        fields.push_back(item.field);
        values.push_back(item.value);
    }
    return {{std::move(name), Type::structure(std::move(fields))},
            is_present ? Value::list(std::move(values)) : Value()};
}

int64_t size_of(const table::Files& files) { return static_cast<int64_t>(table::total_size(files)); }

std::vector<int64_t> sorted_sizes(const table::Files& files) {
    std::vector<int64_t> sizes;
    for (const table::FilePtr& file : files) sizes.push_back(static_cast<int64_t>(file->size));
    std::ranges::sort(sizes);
    return sizes;
}

Item size_summary(std::string name, const table::Files& files) {
    const std::vector<int64_t> sizes = sorted_sizes(files);
    const double average = sizes.empty() ? 0 : static_cast<double>(size_of(files)) / static_cast<double>(sizes.size());
    return group(std::move(name), {count("min", sizes.empty() ? Value() : sizes.front()),
                                   count("max", sizes.empty() ? Value() : sizes.back()),
                                   {{"avg", TypeKind::Double}, average},
                                   count("totalFiles", std::ssize(files)),
                                   count("totalSize", size_of(files))});
}

Item file_totals(std::string name, std::string count_name, const table::Files& files) {
    return group(std::move(name), {count(std::move(count_name), std::ssize(files)), count("size", size_of(files))});
}

Item z_order_summary(const OptimizeReport& report) {
    return group("zOrderStats",
                 {{{"strategyName", TypeKind::String}, "all"},
                  file_totals("inputCubeFiles", "num", {}),
                  file_totals("inputOtherFiles", "num", report.removed),
                  count("inputNumCubes", 0),
                  file_totals("mergedFiles", "num", report.removed),
                  count("numOutputCubes", report.bins),
                  count("mergedNumCubes")},
                 report.method == OptimizeReport::Method::ZOrder);
}

Item clustering_summary(const OptimizeReport& report) {
    table::Files clustered;
    table::Files others;
    for (const table::FilePtr& file : report.removed) (file->clustered_by.empty() ? others : clustered).push_back(file);
    return group(
        "clusteringStats",
        {file_totals("inputZCubeFiles", "numFiles", clustered), file_totals("inputOtherFiles", "numFiles", others),
         count("inputNumZCubes", clustered.empty() ? 0 : 1), file_totals("mergedFiles", "numFiles", report.removed),
         count("numOutputZCubes", report.bins)},
        report.method == OptimizeReport::Method::Clustering);
}

int64_t masked_files(const table::Files& files) { return std::ranges::count(files, true, &table::DataFile::masked); }

Item mask_summary(const table::Files& removed, bool is_present) {
    uint64_t rows = 0;
    for (const table::FilePtr& file : removed) rows += file->masked_rows.value_or(0);
    return group("deletionVectorStats",
                 {count("numDeletionVectorsRemoved", masked_files(removed)),
                  count("numDeletionVectorRowsRemoved", static_cast<int64_t>(rows))},
                 is_present);
}

/// Those for which the new files have statistics.
Value columns_with_statistics(const table::Snapshot& snapshot, const table::Files& added) {
    if (added.empty()) return {};
    std::vector<table::ColumnPath> columns;
    for (const size_t column : snapshot.all_columns()) columns.push_back({column});
    return std::ranges::count_if(snapshot.ranges(*added[0], columns), [](const table::ColumnRange& range) {
        return !range.lower.is_null() || !range.may_have_null || !range.may_have_value;
    });
}

}  // namespace

std::map<std::string, int64_t> OptimizeReport::metrics() const {
    std::map<std::string, int64_t> all{{"numAddedFiles", std::ssize(added)},
                                       {"numRemovedFiles", std::ssize(removed)},
                                       {"numAddedBytes", size_of(added)},
                                       {"numRemovedBytes", size_of(removed)},
                                       {"numDeletionVectorsRemoved", masked_files(removed)}};
    const std::vector<int64_t> sizes = sorted_sizes(added);
    if (sizes.empty()) return all;
    all.insert({{"minFileSize", sizes.front()},
                {"p25FileSize", sizes[sizes.size() / 4]},
                {"p50FileSize", sizes[sizes.size() / 2]},
                {"p75FileSize", sizes[sizes.size() * 3 / 4]},
                {"maxFileSize", sizes.back()}});
    return all;
}

Result OptimizeReport::to_result(const table::Snapshot& snapshot) const {
    const bool has_masks =
        masked_files(removed) != 0 || snapshot.change_mode(table::RowChange::Delete) == table::ChangeMode::Mask;
    const Item all =
        group("metrics", {count("numFilesAdded", std::ssize(added)),
                          count("numFilesRemoved", std::ssize(removed)),
                          size_summary("filesAdded", added),
                          size_summary("filesRemoved", removed),
                          count("partitionsOptimized", partitions),
                          z_order_summary(*this),
                          clustering_summary(*this),
                          count("numBins", bins),
                          count("numBatches", 1),
                          count("totalConsideredFiles", considered_files),
                          count("totalFilesSkipped", considered_files - std::ssize(removed)),
                          {{"preserveInsertionOrder", TypeKind::Boolean}, false},
                          count("numFilesSkippedToReduceWriteAmplification", 0),
                          count("numBytesSkippedToReduceWriteAmplification", 0),
                          count("startTimeMs", started_ms),
                          count("endTimeMs", 0),
                          count("totalClusterParallelism", int64_t{core_count()}),
                          count("totalScheduledTasks", 0),
                          group("autoCompactParallelismStats",
                                {count("maxClusterActiveParallelism"), count("minClusterActiveParallelism"),
                                 count("maxSessionActiveParallelism"), count("minSessionActiveParallelism")},
                                false),
                          mask_summary(removed, has_masks),
                          count("numTableColumns", std::ssize(snapshot.schema())),
                          count("numTableColumnsWithStats", columns_with_statistics(snapshot, added))});
    return rows_result({{"path", TypeKind::String}, all.field}, {{shown_path(snapshot.location()), all.value}});
}

}  // namespace lochan::session
