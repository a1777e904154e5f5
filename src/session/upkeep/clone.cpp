#include "session/statements.h"
#include "session/write/new_table.h"

namespace lochan::session {

Result run(Execution& execution, const plan::CloneTable& clone) {
    if (!clone.shallow) {
        fail("DELTA_UNSUPPORTED_DEEP_CLONE",
             "There is no DEEP CLONE. Use SHALLOW CLONE, or CREATE TABLE ... AS SELECT for a copy.");
    }
    const OpenTable source = execution.open_table(clone.source, "SHALLOW CLONE");
    if (source.table->format() != "delta")
        refuse(fmt("SHALLOW CLONE of a table in the {} format", source.table->format()));
    const table::SnapshotPtr snapshot =
        clone.as_of.is_set() ? execution.snapshot_of(source.table, clone.as_of) : source.snapshot;
    const auto target = place_new_table(execution, clone.name, clone.mode, "delta", clone.location);
    if (!target) return no_result();
    require_empty_location(execution, *target, true);
    const table::Files files = snapshot->all_files();
    source.table->require_files(*snapshot, files);

    const auto transaction = begin_new_table(execution, *target, {});
    if (transaction->base() && transaction->base()->location() == snapshot->location()) {
        fail("DELTA_UNSUPPORTED_CLONE_REPLACE_SAME_TABLE", "A table cannot be cloned onto itself. Use RESTORE.");
    }
    const table::Totals replaced = transaction->totals();
    transaction->reset_to(*snapshot);
    if (!clone.properties.empty()) {
        table::Metadata metadata = transaction->metadata();
        for (const auto& [key, value] : clone.properties) metadata.properties[key] = value;
        transaction->set_metadata(std::move(metadata));
    }
    const auto size = static_cast<int64_t>(table::total_size(files));
    execution.commit(*transaction, {"CLONE",
                                    {{"source", join(source.name, ".", quote_name_if_needed)},
                                     {"sourceVersion", std::to_string(snapshot->version())}},
                                    {{"sourceTableSize", size},
                                     {"sourceNumOfFiles", std::ssize(files)},
                                     {"numRemovedFiles", replaced.removed_files},
                                     {"numCopiedFiles", 0},
                                     {"removedFilesSize", replaced.removed_bytes},
                                     {"copiedFilesSize", 0}}});
    name_new_table(*target);
    return counts_result({{"source_table_size", size},
                          {"source_num_of_files", std::ssize(files)},
                          {"num_removed_files", replaced.removed_files},
                          {"num_copied_files", 0},
                          {"removed_files_size", replaced.removed_bytes},
                          {"copied_files_size", 0}});
}

}  // namespace lochan::session
