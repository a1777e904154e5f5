#include "pipeline/restore.h"

namespace lochan::pipeline {
namespace {

/// Null if it needs no commit.
table::SnapshotPtr restore_table(table::Table& table, const table::SnapshotPtr& latest, const Mark& wanted) {
    const auto transaction = table.begin(latest);
    if (wanted.id != latest->table_id() || wanted.version < 0) {
        const table::Files files = transaction->read_files({});
        if (files.empty()) return nullptr;
        transaction->remove(files);
        return transaction->commit({"DELETE", {{"predicate", "[\"true\"]"}}});
    }
    if (wanted.version == latest->version()) return nullptr;
    const table::SnapshotPtr earlier = table.at_version(wanted.version);
    table.require_files(*earlier, earlier->all_files());
    transaction->reset_to(*earlier);
    return transaction->commit({"RESTORE", {{"version", std::to_string(wanted.version)}}});
}

}  // namespace

Restored stage_restores(const Home& home, const std::shared_ptr<StagingStorage>& staging,
                        const std::vector<TableVersion>& tables) {
    session::Session session({.lake = home.session.lake(), .storage = staging});
    for (const auto& [key, value] : home.session.settings()) session.set(key, value);

    Restored restored;
    for (const TableVersion& wanted : tables) {
        const table::TablePtr table = session.find_table(home.table_name(wanted.dataset, wanted.role));
        const table::SnapshotPtr latest = table ? table->latest() : nullptr;
        if (!latest || (wanted.mark.exists() && wanted.mark.id != latest->table_id())) continue;
        const table::SnapshotPtr committed = restore_table(*table, latest, wanted.mark);
        if (!committed) continue;
        auto [writes, files] = staging->take(true);
        restored.batches.push_back(
            {{wanted.dataset, wanted.role, mark_of(latest)}, true, std::move(writes), std::move(files)});
        if (wanted.mark.exists()) restored.moves.push_back({wanted.mark, mark_of(committed)});
    }
    return restored;
}

void move_marks(PipelineState& state, const Move& move) {
    const auto shift = [&](Mark& mark) {
        if (mark == move.from) mark = move.to;
    };
    for (DatasetState& dataset : state.datasets) {
        for (Mark* own : {&dataset.table, &dataset.quarantine, &dataset.state}) shift(*own);
        for (Input& input : dataset.inputs) shift(input.mark);
        for (auto& [name, flow] : dataset.flows) {
            for (auto& [table, position] : flow.tables) shift(position.mark);
        }
    }
    for (CheckState& check : state.checks) {
        for (Input& input : check.inputs) shift(input.mark);
    }
}

}  // namespace lochan::pipeline
