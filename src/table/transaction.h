#pragma once

#include "base/error.h"
#include "table/snapshot.h"

namespace lochan::table {

/// What history records of a commit, in Delta's words: "WRITE", {"mode": "Append"}, {"numFiles": 1}.
struct Operation {
    std::string name;
    /// As DESCRIBE HISTORY shows them; a list is JSON text.
    Properties parameters;
    std::map<std::string, int64_t> metrics;
    std::optional<std::string> user_metadata;
};

struct WriteOptions {
    /// The rows end in two more BIGINT columns: their id (NULL for a new row) and the version that last changed them
    /// (NULL for a row that this commit changes).
    bool with_lineage = false;
    std::optional<uint64_t> target_file_bytes;
    std::optional<uint64_t> max_file_rows;
    /// For `DataFile::clustered_by`.
    std::string clustered_by;
};

/// What a transaction has staged so far, for metrics. A file that only gains a mask is neither added nor removed.
struct Totals {
    int64_t added_files = 0;
    int64_t added_bytes = 0;
    int64_t added_rows = 0;
    int64_t removed_files = 0;
    int64_t removed_bytes = 0;
    int64_t change_files = 0;
    int64_t added_masks = 0;
    int64_t removed_masks = 0;
    int64_t updated_masks = 0;
};

struct CommitResult {
    enum class Outcome : uint8_t {
        Committed,
        /// Another writer's commit made this one wrong. Nothing changed.
        Conflicted,
        /// Storage failed, and the commit may or may not stand. Its files stay.
        Unknown,
    };
    Outcome outcome;
    /// The table as of this commit, if committed.
    SnapshotPtr snapshot;
    /// Why not, otherwise.
    std::optional<Error> error;
};

/// Changes to one table that become visible all at once, or never. One thread uses it at a time. Dropping it removes
/// the files that it wrote, unless it is committed or may be.
class Transaction {
public:
    virtual ~Transaction() = default;

    /// The version that it started from; nullptr if it creates the table.
    virtual SnapshotPtr base() const = 0;
    /// The table as it would be if committed now.
    virtual SnapshotPtr snapshot() const = 0;
    /// The staged metadata, with ids and physical names filled in.
    virtual const Metadata& metadata() const = 0;
    virtual Totals totals() const = 0;

    /// Alters the table and keeps its rows. Turns on the features that the result needs, and fails on a change that the
    /// format cannot make, such as a narrower type.
    virtual void set_metadata(Metadata metadata) = 0;
    /// REPLACE TABLE and overwriteSchema: removes all rows and starts afresh with new columns, keeping the history.
    virtual void replace(Metadata metadata) = 0;
    /// Makes the commit idempotent for a caller that checks `Snapshot::transaction_id` first.
    virtual void set_transaction_id(const std::string& application, int64_t version) = 0;

    /// Writes rows, with exactly the types of `metadata().schema`, to new files. They are not part of the table until
    /// they are added. The caller has enforced constraints and filled generated columns.
    virtual Files write(engine::Source& rows, const WriteOptions& options) = 0;
    /// Writes the change feed: the table's columns, then a STRING that is "insert", "delete", "update_preimage" or
    /// "update_postimage". If a commit has any such rows they must be all of its changes; if it has none, its added,
    /// removed and masked rows are the feed.
    virtual void write_changes(engine::Source& rows) = 0;
    /// Writes a copy of a file with new values in a few columns, without decoding the others; nullptr if the file or
    /// the table does not allow that. Each row is a position in the file, rising, then a value for each of `columns`.
    virtual FilePtr patch(const DataFile& file, std::span<const size_t> columns, std::span<const Row> rows);
    /// Moves in a Parquet file that another engine wrote, as if `write` had made it. It stores all columns, under their
    /// stored names and ids, and at least one row; all its rows are of one partition.
    virtual FilePtr take(const std::string& path) = 0;
    /// Describes a Parquet file that exists already, for adding.
    virtual FilePtr adopt(const std::string& path, Row partition) = 0;

    virtual void add(const Files& files) = 0;
    virtual void remove(const Files& files) = 0;
    /// Deletes live rows of a file, by position, in any order. Removes the file if none is left.
    virtual void mask(const FilePtr& file, std::span<const uint64_t> positions) = 0;
    /// Declares that the files added hold the same rows as those removed, as after OPTIMIZE.
    virtual void set_rearranges_only() = 0;
    /// Stages the files and metadata of another version of this table (RESTORE), or of another table (SHALLOW CLONE).
    virtual void reset_to(const Snapshot& other) = 0;

    /// Records that the changes depend on the rows that pass `filter`, found in `files`, so that a concurrent commit
    /// that adds or removes such rows is a conflict. A transaction that only adds and has read nothing never conflicts
    /// with a change of rows.
    virtual void record_read(const Predicate& filter, const Files& files) = 0;
    /// The files of `snapshot()` for a filter, recorded as read.
    Files read_files(const Predicate& filter);

    /// Commits, after any concurrent commits that leave it valid. Call it once. It throws only if nothing has changed.
    [[nodiscard]] virtual CommitResult try_commit(const Operation& operation) = 0;
    /// Throws unless committed.
    SnapshotPtr commit(const Operation& operation);
};

}  // namespace lochan::table
