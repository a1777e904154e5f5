#include <set>

#include "functions/to_text.h"
#include "session/statements.h"

namespace lochan::session {
namespace {

table::SnapshotPtr find_target(Execution& execution, const OpenTable& table, const plan::TimeTravel& to) {
    static const Properties restore_classes{
        {"DELTA_VERSION_NOT_FOUND", "DELTA_CANNOT_RESTORE_TABLE_VERSION"},
        {"DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION", "DELTA_CANNOT_RESTORE_TIMESTAMP_EARLIER"},
        {"DELTA_TIMESTAMP_GREATER_THAN_COMMIT", "DELTA_CANNOT_RESTORE_TIMESTAMP_GREATER"}};
    try {
        return execution.snapshot_of(table.table, to);
    } catch (const Error& error) {
        if (const auto error_class = lookup(restore_classes, error.error_class()))
            throw Error(*error_class, error.message());
        throw;
    }
}

/// A file counts as another if its mask differs.
table::Files missing_from(const table::Files& others, table::Files files) {
    std::set<std::pair<std::string_view, std::optional<uint64_t>>> present;
    for (const table::FilePtr& file : others) present.emplace(file->path, file->masked_rows);
    std::erase_if(files, [&](const table::FilePtr& file) { return present.contains({file->path, file->masked_rows}); });
    return files;
}

int64_t bytes_in(const table::Files& files) { return static_cast<int64_t>(table::total_size(files)); }

}  // namespace

Result run(Execution& execution, const plan::Restore& restore) {
    const OpenTable table = execution.open_table(restore.table, "RESTORE");
    const table::SnapshotPtr target = find_target(execution, table, restore.to);
    const table::Files before = table.snapshot->all_files();
    const table::Files after = target->all_files();
    table.table->require_files(*target, after);
    const table::Files removed = missing_from(after, before);
    const table::Files restored = missing_from(before, after);

    Properties parameters;
    if (restore.to.version) {
        parameters["version"] = *restore.to.version;
    } else {
        parameters["timestamp"] =
            functions::to_text(execution.evaluate(*restore.to.timestamp, TypeKind::Timestamp), TypeKind::Timestamp,
                               functions::TimeZone::of(execution.context().time_zone));
    }
    const auto transaction = table.table->begin(table.snapshot);
    transaction->reset_to(*target);
    execution.commit(*transaction, {"RESTORE",
                                    parameters,
                                    {{"tableSizeAfterRestore", bytes_in(after)},
                                     {"numOfFilesAfterRestore", std::ssize(after)},
                                     {"numRemovedFiles", std::ssize(removed)},
                                     {"numRestoredFiles", std::ssize(restored)},
                                     {"removedFilesSize", bytes_in(removed)},
                                     {"restoredFilesSize", bytes_in(restored)}}});
    return counts_result({{"table_size_after_restore", bytes_in(after)},
                          {"num_of_files_after_restore", std::ssize(after)},
                          {"num_removed_files", std::ssize(removed)},
                          {"num_restored_files", std::ssize(restored)},
                          {"removed_files_size", bytes_in(removed)},
                          {"restored_files_size", bytes_in(restored)}});
}

}  // namespace lochan::session
