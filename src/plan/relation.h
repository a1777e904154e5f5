#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/chunk.h"
#include "plan/expr.h"

namespace lochan::plan {

using Relations = std::vector<RelationPtr>;

/// What a SELECT without FROM reads: one row of no columns.
struct OneRow {};

/// At most one is set.
struct TimeTravel {
    /// A version, a snapshot id, or the name of a branch or tag.
    std::optional<std::string> version;
    ExprPtr timestamp;

    bool is_set() const { return version || timestamp; }
};

/// A table, a view, a CTE, or a path as in delta.`/data/t`.
struct TableName {
    Name name;
    Options options;
    TimeTravel as_of;
    /// `STREAM t` or `readStream`.
    bool streaming = false;
    /// The session's own: the temporary view that the name stood for when a DataFrame was made of it.
    std::shared_ptr<const void> captured;
};

/// `range(10)`, `explode(...)`, `table_changes(...)`. Arguments may be NamedArguments.
struct TableFunction {
    Name name;
    Exprs arguments;
    bool streaming = false;
};

/// `names` is empty for col1, col2 ...
struct Values {
    std::vector<Exprs> rows;
    std::vector<std::string> names;
};

struct LocalRows {
    Schema schema;
    engine::OpenSource open;
    std::optional<uint64_t> row_count;
};

/// `spark.read.format(...).load(...)`.
struct Read {
    std::string format;
    std::vector<std::string> paths;
    std::optional<Schema> schema;
    Options options;
    bool streaming = false;
};

struct ResolvedRelation {
    resolved::PlanPtr plan;
    /// In place of `plan`, for a relation that a query may use twice: each call must give new column ids.
    std::function<resolved::PlanPtr()> make;
};

/// One item of GROUP BY. The grouping sets of the whole are the cross product of its items' sets.
struct GroupingItem {
    enum class Kind : uint8_t { Expression, Rollup, Cube, Sets };
    Kind kind = Kind::Expression;
    /// Expression: one list of one. Rollup and Cube: their elements, each of one or more expressions.
    /// Sets: the sets, with any ROLLUP or CUBE inside already written out.
    std::vector<Exprs> elements;
};

struct Grouping {
    /// Empty for an aggregate over all rows. `GROUP BY ALL` is the ColumnName `all`, since a column of that name wins.
    std::vector<GroupingItem> items;
    /// For `GROUP BY a, b GROUPING SETS (...)`: a and b.
    Exprs declared;
    /// Whether an integer literal means a position in the select list.
    bool ordinals = true;
};

/// SELECT ... GROUP BY ... HAVING ... QUALIFY; its WHERE is a Filter below it. Also `select` and `groupBy().agg()`.
struct Select {
    RelationPtr input;
    Exprs items;
    std::optional<Grouping> grouping;
    ExprPtr having;
    ExprPtr qualify;
    bool distinct = false;
    /// Set for the pipe operator EXTEND, which allows no aggregate function.
    bool forbids_aggregates = false;
    /// Set for pipe operators: a Filter or Sort above sees only this node's own columns.
    bool hides_input = false;
};

struct Filter {
    RelationPtr input;
    ExprPtr condition;
};

enum class JoinKind : uint8_t { Inner, Cross, Left, Right, Full, Semi, Anti };

struct Join {
    RelationPtr left;
    RelationPtr right;
    JoinKind kind = JoinKind::Inner;
    ExprPtr condition;
    std::vector<std::string> using_columns;
    bool natural = false;
    /// The right side may use the left side's columns.
    bool lateral = false;
};

/// `LATERAL VIEW [OUTER] generator(...) alias AS columns`.
struct LateralView {
    RelationPtr input;
    ExprPtr generator;
    bool outer = false;
    std::string alias;
    std::vector<std::string> columns;
};

struct SetOperation {
    enum class Kind : uint8_t { Union, Intersect, Except };
    Kind kind;
    RelationPtr left;
    RelationPtr right;
    bool all = false;
    bool by_name = false;
    bool allow_missing_columns = false;
};

/// Keys may use columns and aggregates that a Select below does not give. `ORDER BY ALL` is the ColumnName `all`.
struct Sort {
    RelationPtr input;
    std::vector<SortKey> keys;
    /// False for SORT BY and `sortWithinPartitions`.
    bool global = true;
    bool ordinals = true;
};

/// Skips `offset` rows, then keeps `count`. Either may be absent; both are for LIMIT ALL.
struct Limit {
    RelationPtr input;
    ExprPtr count;
    ExprPtr offset;
};

struct Tail {
    RelationPtr input;
    int64_t count = 0;
};

/// Keeps the rows whose random number in [0, 1) lies in [lower, upper).
struct Sample {
    RelationPtr input;
    double lower = 0;
    double upper = 1;
    bool with_replacement = false;
    std::optional<int64_t> seed;
};

/// `input AS name (columns)`. A subquery in FROM without a name gets `__auto_generated_subquery_name`.
struct Aliased {
    RelationPtr input;
    std::string name;
    std::vector<std::string> columns;
};

struct CommonTable {
    std::string name;
    std::vector<std::string> columns;
    RelationPtr query;
    std::optional<int32_t> max_recursion;
    Span span;
};

struct With {
    std::vector<CommonTable> tables;
    RelationPtr input;
    bool recursive = false;
};

struct Pivot {
    RelationPtr input;
    Exprs aggregates;
    Exprs columns;
    /// Each may be an Alias; with several columns each is a struct. Empty if the data's own values are meant.
    Exprs values;
    /// Absent in SQL, which groups by all other columns.
    std::optional<Exprs> group_by;
};

struct Unpivot {
    /// The columns that become one row, and its label if that is not their names.
    struct Group {
        Exprs columns;
        std::optional<std::string> label;
    };
    RelationPtr input;
    /// If absent, all columns that are not among the other.
    std::optional<Exprs> ids;
    std::optional<std::vector<Group>> groups;
    std::string name_column;
    std::vector<std::string> value_columns;
    bool include_nulls = true;
};

struct Hint {
    RelationPtr input;
    std::string name;
    Exprs arguments;
};

/// DISTRIBUTE BY, `repartition` and `coalesce`.
struct Repartition {
    RelationPtr input;
    Exprs keys;
    std::optional<int32_t> count;
};

/// Each of `columns` is an Alias, and replaces the column of its name or is added at the end.
struct WithColumns {
    RelationPtr input;
    Exprs columns;
    /// The pipe operator SET, whose column must exist, once.
    bool must_exist = false;
};

/// Old name and new name, applied in order. A name that is not there is ignored.
struct WithColumnsRenamed {
    RelationPtr input;
    std::vector<std::pair<std::string, std::string>> renames;
};

/// `drop`, by name and by Column. What is not there is ignored.
struct DropColumns {
    RelationPtr input;
    std::vector<std::string> names;
    Exprs columns;
};

struct ToDF {
    RelationPtr input;
    std::vector<std::string> names;
};

/// `DataFrame.to`: picks columns by name and casts them.
struct ToSchema {
    RelationPtr input;
    Schema schema;
};

/// One row for each value of `keys`, or of all columns if there are none.
struct Deduplicate {
    RelationPtr input;
    std::vector<std::string> keys;
};

struct Relation {
    using Node =
        std::variant<OneRow, TableName, TableFunction, Values, LocalRows, Read, ResolvedRelation, Select, Filter, Join,
                     LateralView, SetOperation, Sort, Limit, Tail, Sample, Aliased, With, Pivot, Unpivot, Hint,
                     Repartition, WithColumns, WithColumnsRenamed, DropColumns, ToDF, ToSchema, Deduplicate>;

    Node node;
    Span span;
    std::optional<PlanId> plan_id;

    template <class T>
    const T* as() const {
        return std::get_if<T>(&node);
    }
};

/// For any alternative of Relation::Node: `make_relation(Filter{input, condition})`.
template <class T>
RelationPtr make_relation(T node, Span span = {});

RelationPtr table(Name name, Span span = {});
RelationPtr select(RelationPtr input, Exprs items, Span span = {});
RelationPtr filter(RelationPtr input, ExprPtr condition, Span span = {});
RelationPtr aliased(RelationPtr input, std::string name, Span span = {});
RelationPtr with_plan_id(const RelationPtr& relation, PlanId id);

/// The relations directly below, a With's tables first. Subqueries are among the expressions instead.
Relations children(const Relation& relation);
/// The expressions that this node itself holds.
Exprs expressions(const Relation& relation);
/// Whether `test` holds for `relation` or any below it, those in subqueries too.
bool any_of(const RelationPtr& relation, const std::function<bool(const Relation&)>& test);
/// Top down and into subqueries: where `replace` gives a relation it takes that place; where it gives nullptr, those
/// below are tried.
RelationPtr rewrite(const RelationPtr& relation, const std::function<RelationPtr(const RelationPtr&)>& replace);
/// Replaces the query of each outermost subquery in `expr`.
ExprPtr rewrite_subqueries(const ExprPtr& expr, const std::function<RelationPtr(const RelationPtr&)>& replace);
/// Applies the `rewrite` of expressions to every expression at or below `relation`, those in subqueries too.
RelationPtr rewrite_expressions(const RelationPtr& relation, const std::function<ExprPtr(const ExprPtr&)>& replace);

}  // namespace lochan::plan
