#pragma once

#include "pipeline/home.h"
#include "pipeline/staging_storage.h"

/// A pipeline's journal is a row of numbered files, each made only if its number is free. Making one is the moment at
/// which a run takes effect: it holds the new state, and names the held-back writes that are then repeated for real, by
/// this process or by the next.
namespace lochan::pipeline {

/// One of a dataset's tables, at some version.
struct TableVersion {
    Name dataset;
    Role role = Role::Table;
    /// Empty if the table did not exist.
    Mark mark;
};

/// Held-back writes that belong together.
struct Batch {
    /// Its mark is the version that the commit follows.
    TableVersion table;
    /// The first file that a commit creates is the commit itself. Other batches make schemas and views.
    bool is_commit = false;
    std::vector<HeldWrite> writes;
    std::vector<std::string> data_files;
};

/// Two versions of a table that hold the same rows, because the second restored the first.
struct Move {
    Mark from;
    Mark to;
};

/// What `undo` would do.
struct UndoPoint {
    int64_t run = 0;
    std::vector<TableVersion> tables;
    /// The entry whose state comes back; 0 for none.
    int64_t entry = 0;
    /// Made since that entry, in order.
    std::vector<Move> moves;
};

struct Entry {
    /// From 1; 0 stands for an empty journal.
    int64_t number = 0;
    int64_t run = 0;
    PipelineState state;
    std::optional<UndoPoint> undo;
    /// Set if its batches restore tables to these versions, with the moves that this makes.
    std::vector<TableVersion> restores;
    std::vector<Move> own_moves;
    /// Set if an undo added it.
    std::optional<int64_t> undone_run;
    /// The name of the file with its batches, which is removed once they are published.
    std::string pending;
};

/// For a failure once an entry may exist. `command` is "run" or "undo".
Error stopped_while_committing(std::string_view command, const std::exception& cause);

/// Thrown if another process has added to the journal since it was read. The caller starts again.
struct Overtaken {};

class Journal {
public:
    explicit Journal(Home home) : home_(std::move(home)) {}

    int64_t last_number() const;
    /// Fails if it is no longer kept.
    Entry read(int64_t number) const;
    /// The last entry, whether or not its batches are published.
    Entry peek() const { return read(last_number()); }
    bool is_pending(const Entry& entry) const;

    /// The last entry, after publishing what an interrupted run left. `note` is told what had to be done.
    Entry settle(const std::function<void(const std::string&)>& note);

    /// Adds `entry` after the one numbered `entry.number - 1`, and publishes the batches. `on_point` is called just
    /// before the entry may come to exist; if it throws after that, anything but Overtaken, the batches' files must
    /// stay. False if another writer's commit to a table came between, in which case `settle` must be called.
    bool commit(Entry entry, const std::vector<Batch>& batches, const std::function<void()>& on_point);

    /// Commits `entry` together with new versions of `entry.restores`, to which its marks are moved.
    void restore(Entry entry, const std::function<void()>& on_point = [] {});

private:
    std::string folder() const { return home_.folder() + "/journal"; }
    std::string pending_path(const Entry& entry) const { return fmt("{}/pending/{}", home_.folder(), entry.pending); }

    bool is_published(const Batch& batch) const;
    bool can_publish(const Batch& batch) const;
    bool publish(const Batch& batch) const;
    /// The position of the first batch of the first dataset that cannot be published; nothing if all now are.
    std::optional<size_t> finish(const std::vector<Batch>& batches) const;
    void give_up(Entry entry, const std::vector<Batch>& batches, size_t first);
    void mark_published(const Entry& entry) const;
    void forget_old_entries(int64_t last) const;

    Home home_;
};

}  // namespace lochan::pipeline
