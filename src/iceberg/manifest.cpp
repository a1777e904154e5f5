#include "iceberg/manifest.h"

#include <algorithm>

#include "iceberg/store.h"

namespace lochan::iceberg {

std::string Entry::stored_at() const { return moved_to.empty() ? storage_path(path) : moved_to; }

const ColumnMetrics* Entry::find_metrics(int32_t field_id) const {
    const auto found = std::ranges::lower_bound(metrics, field_id, {}, &ColumnMetrics::field_id);
    return found != metrics.end() && found->field_id == field_id ? &*found : nullptr;
}

ColumnMetrics& Entry::metrics_for(int32_t field_id) {
    const auto found = std::ranges::lower_bound(metrics, field_id, {}, &ColumnMetrics::field_id);
    return found != metrics.end() && found->field_id == field_id ? *found : *metrics.insert(found, {field_id});
}

const std::string* Entry::only_target() const {
    if (content != Content::PositionDeletes) return nullptr;
    if (referenced_file) return &*referenced_file;
    const ColumnMetrics* paths = find_metrics(kDeletedPathId);
    return paths != nullptr && paths->lower && paths->lower == paths->upper ? &*paths->lower : nullptr;
}

std::string Entry::key() const { return content_offset ? fmt("{}\n{}", path, *content_offset) : path; }

void Manifest::count(const Entries& entries) {
    files = rows = {};
    has_counts = true;
    min_sequence_number = sequence_number;
    for (const EntryPtr& entry : entries) {
        ++files.at(static_cast<size_t>(entry->status));
        rows.at(static_cast<size_t>(entry->status)) += entry->rows;
        if (entry->is_live()) min_sequence_number = std::min(min_sequence_number, entry->sequence_number);
    }
}

}  // namespace lochan::iceberg
