#include "iceberg/summary.h"

#include <set>

#include "functions/parse_text.h"

namespace lochan::iceberg {
namespace {

/// By the part of a key that follows "added-", "removed-" or "total-".
using SummaryCounts = std::map<std::string, int64_t>;

SummaryCounts count_entries(const Entries& entries) {
    SummaryCounts counts;
    for (const EntryPtr& entry : entries) {
        counts["files-size"] += entry->stored_bytes();
        if (entry->content == Content::Data) {
            ++counts["data-files"];
            counts["records"] += entry->rows;
            continue;
        }
        const std::string kind = entry->content == Content::PositionDeletes ? "position" : "equality";
        ++counts["delete-files"];
        ++counts[entry->is_vector() ? "dvs" : kind + "-delete-files"];
        counts[kind + "-deletes"] += entry->rows;
    }
    return counts;
}

}  // namespace

Properties summarize_changes(const Entries& added, const Entries& removed, const RecordPtr& parent) {
    SummaryCounts gained = count_entries(added);
    SummaryCounts lost = count_entries(removed);
    Properties summary;
    for (const auto& [name, count] : gained) summary["added-" + name] = std::to_string(count);
    for (const auto& [name, count] : lost) {
        summary[(name == "data-files" || name == "records" ? "deleted-" : "removed-") + name] = std::to_string(count);
    }
    for (const std::string name :
         {"records", "files-size", "data-files", "delete-files", "position-deletes", "equality-deletes"}) {
        const auto before =
            parent ? functions::parse_integer(lookup(parent->summary, "total-" + name).value_or("")) : 0;
        if (before) summary["total-" + name] = std::to_string(*before + gained[name] - lost[name]);
    }
    std::set<std::pair<int32_t, Row>> partitions;
    for (const Entries* entries : {&added, &removed}) {
        for (const EntryPtr& entry : *entries) partitions.emplace(entry->spec_id, entry->partition);
    }
    summary["changed-partition-count"] = std::to_string(partitions.size());
    return summary;
}

}  // namespace lochan::iceberg
