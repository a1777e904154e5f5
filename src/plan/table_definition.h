#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plan/expr.h"

/// What CREATE TABLE and ALTER TABLE say about a table.
namespace lochan::plan {

/// An expression whose text is stored or shown. `expr` is nullptr if there is none.
struct SourceExpr {
    ExprPtr expr;
    std::string text;

    explicit operator bool() const { return expr != nullptr; }
};

/// One entry of `PARTITION (a = 1, b)`. `value` is a constant, or nullptr where none is given.
struct PartitionValue {
    std::string column;
    ExprPtr value;
};
using PartitionSpec = std::vector<PartitionValue>;

struct Identity {
    int64_t start = 1;
    int64_t step = 1;
    /// BY DEFAULT, as against ALWAYS.
    bool allow_explicit = false;
};

struct ColumnDefinition {
    /// A COMMENT is in its metadata, as JSON text under "comment".
    Field field;
    SourceExpr default_value;
    SourceExpr generated;
    std::optional<Identity> identity;
    Span span;
};

struct Constraint {
    enum class Kind : uint8_t { Check, PrimaryKey, Unique, ForeignKey };
    Kind kind = Kind::Check;
    /// Empty if none is given.
    std::string name;
    SourceExpr check;
    std::vector<std::string> columns;
    Name parent_table;
    std::vector<std::string> parent_columns;
    std::optional<bool> enforced;
};

/// An item of PARTITIONED BY or of a sort order.
struct Transform {
    /// "identity" for a bare column; else as written, in lower case: "days", "bucket", "truncate" ...
    std::string name;
    std::vector<Name> columns;
    /// The number in `bucket(16, id)` or `truncate(name, 4)`.
    std::optional<int64_t> argument;
    Span span;
};

struct Clustering {
    /// Empty for NONE and AUTO.
    std::vector<Name> columns;
    bool automatic = false;
};

/// `CLUSTERED BY (columns) [SORTED BY (...)] INTO count BUCKETS`.
struct Bucketing {
    std::vector<std::string> columns;
    std::vector<std::string> sorted_by;
    int32_t count = 0;
};

struct TableDefinition {
    /// Columns declared with their types in PARTITIONED BY come last.
    std::vector<ColumnDefinition> columns;
    /// Those written on a column too.
    std::vector<Constraint> constraints;
    /// USING or STORED AS, as written; empty if neither.
    std::string format;
    std::vector<Transform> partitioning;
    std::optional<Clustering> clustering;
    std::optional<Bucketing> bucketing;
    std::optional<std::string> location;
    std::optional<std::string> comment;
    Properties properties;
    /// OPTIONS, with keys as written.
    Properties options;
};

/// FIRST if `after` is empty.
struct ColumnPosition {
    std::string after;
};

struct AddColumn {
    /// The struct that gets the field; empty at the top level.
    Name parent;
    ColumnDefinition column;
    std::optional<ColumnPosition> position;
};

struct ReplaceColumns {
    std::vector<ColumnDefinition> columns;
};

struct DropColumn {
    Name column;
    bool if_exists = false;
};

struct RenameColumn {
    Name column;
    std::string new_name;
};

/// Changes whatever is set.
struct AlterColumn {
    Name column;
    std::optional<Type> type;
    std::optional<bool> nullable;
    std::optional<std::string> comment;
    std::optional<ColumnPosition> position;
    SourceExpr set_default;
    bool drop_default = false;
    bool sync_identity = false;
};

struct RenameTable {
    Name new_name;
};

struct SetProperties {
    Properties properties;
};

struct UnsetProperties {
    std::vector<std::string> keys;
    bool if_exists = false;
};

struct SetLocation {
    std::string location;
};

struct AddConstraint {
    Constraint constraint;
};

struct DropConstraint {
    std::string name;
    bool if_exists = false;
};

struct SetClustering {
    Clustering clustering;
};

struct DropFeature {
    std::string feature;
    bool truncate_history = false;
};

/// Hive-style partitions of a plain table.
struct AddPartition {
    PartitionSpec partition;
    std::optional<std::string> location;
    bool if_not_exists = false;
};

struct DropPartition {
    PartitionSpec partition;
    bool if_exists = false;
};

/// ADD, DROP or REPLACE PARTITION FIELD. A bare name in `drop` may be a partition field's name.
struct ChangePartitionField {
    std::optional<Transform> drop;
    std::optional<Transform> add;
    /// AS name; else empty.
    std::string name;
};

/// `WRITE [DISTRIBUTED BY PARTITION] [[LOCALLY] ORDERED BY ... | UNORDERED]`.
struct SetWriteOrder {
    struct Key {
        Transform transform;
        bool descending = false;
        bool nulls_first = true;
    };
    std::vector<Key> keys;
    bool locally = false;
    bool unordered = false;
    bool distributed_by_partition = false;
};

/// SET or DROP IDENTIFIER FIELDS.
struct ChangeIdentifierFields {
    std::vector<Name> columns;
    bool drop = false;
};

/// `[CREATE] [OR] [REPLACE] BRANCH | TAG`.
struct CreateRef {
    std::string name;
    bool is_tag = false;
    bool create = true;
    bool replace = false;
    bool if_not_exists = false;
    std::optional<int64_t> snapshot_id;
    std::optional<int64_t> max_ref_age_ms;
    std::optional<int64_t> min_snapshots;
    std::optional<int64_t> max_snapshot_age_ms;
};

struct DropRef {
    std::string name;
    bool is_tag = false;
    bool if_exists = false;
};

using TableChange =
    std::variant<AddColumn, ReplaceColumns, DropColumn, RenameColumn, AlterColumn, RenameTable, SetProperties,
                 UnsetProperties, SetLocation, AddConstraint, DropConstraint, SetClustering, DropFeature, AddPartition,
                 DropPartition, ChangePartitionField, SetWriteOrder, ChangeIdentifierFields, CreateRef, DropRef>;

}  // namespace lochan::plan
