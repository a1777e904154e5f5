#pragma once

#include "engine/query.h"
#include "table/data_file.h"
#include "table/metadata.h"
#include "table/predicate.h"

namespace lochan::parquet {
struct Scan;
}

namespace lochan::table {

enum class RowChange : uint8_t { Delete, Update, Merge };

/// How a statement takes rows out of a file: by writing the others anew, or by a deletion mask.
enum class ChangeMode : uint8_t { Rewrite, Mask };

/// The live rows of some files, in order.
struct ScanRequest {
    Files files;
    /// Positions in the table's schema.
    std::vector<size_t> columns;
    /// Adds two BIGINT columns: the index in `files`, and the row's position in its file.
    bool with_position = false;
    /// Adds, last, two BIGINT columns: the row's id and the version that last changed it. Needs `tracks_rows`.
    bool with_lineage = false;
};

/// One version of a table. Immutable; any thread may use it.
class Snapshot {
public:
    virtual ~Snapshot() = default;

    /// "delta" or "iceberg".
    virtual std::string_view format() const = 0;
    virtual const std::string& location() const = 0;
    virtual std::string table_id() const = 0;
    /// Delta's version, or Iceberg's snapshot id; -1 if there is none yet.
    virtual int64_t version() const = 0;
    virtual int64_t timestamp_ms() const = 0;
    virtual const Metadata& metadata() const = 0;
    const Schema& schema() const { return metadata().schema; }
    /// As SHOW TBLPROPERTIES lists them: with those that the format derives, such as its protocol.
    virtual Properties shown_properties() const { return metadata().properties; }
    /// The last version that an application recorded with `Transaction::set_transaction_id`.
    virtual std::optional<int64_t> transaction_id(std::string_view application) const = 0;

    virtual ChangeMode change_mode(RowChange change) const = 0;
    /// Whether statements that change rows in place must call `Transaction::write_changes`.
    virtual bool wants_change_rows() const = 0;
    /// Whether rows have ids, which a rewrite must carry over: see `with_lineage` here and in WriteOptions.
    virtual bool tracks_rows() const = 0;
    /// The size that the table's properties ask of its files.
    virtual std::optional<uint64_t> target_file_bytes() const { return std::nullopt; }
    /// Whether a file still stores values of a column that the table no longer has.
    virtual bool holds_dropped_columns(const DataFile& /*file*/) const { return false; }

    /// The live files that may hold a row that passes `filter`, oldest first.
    virtual Files files(const Predicate& filter) const = 0;
    Files all_files() const { return files({}); }
    /// What partition values and statistics say of these columns in a file.
    virtual std::vector<ColumnRange> ranges(const DataFile& file, std::span<const ColumnPath> columns) const = 0;
    /// AllRows lets a DELETE drop the file unread.
    virtual Match match(const DataFile& file, const Predicate& filter) const;

    /// A relation, for FROM, with columns c0, c1 ... (or one hidden column, if there are none).
    virtual std::string scan_sql(engine::Query& query, const ScanRequest& request) const = 0;
    /// The same rows without their lineage, described for another engine that reads the files itself.
    virtual parquet::Scan parquet_scan(const ScanRequest& request) const = 0;
    engine::Types scan_types(const ScanRequest& request) const;
    std::unique_ptr<engine::Source> read(engine::Engine& engine, const ScanRequest& request) const;
    /// 0, 1 ... for `ScanRequest::columns`.
    std::vector<size_t> all_columns() const;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace lochan::table
