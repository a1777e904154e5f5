#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"
#include "base/types.h"
#include "engine/chunk.h"

namespace lochan::engine {
class Engine;
}
namespace lochan::functions {
struct Function;
}
namespace lochan::plan {
struct Expr;
struct Relation;
struct Statement;
}  // namespace lochan::plan
namespace lochan::resolved {
struct Plan;
}
namespace lochan::storage {
class Storage;
}
namespace lochan::table {
class Table;
class Transaction;
struct Metadata;
}  // namespace lochan::table

namespace lochan::session {

using RelationPtr = std::shared_ptr<const plan::Relation>;

/// What a statement gives. A command has already run; a query runs as `rows` is read, which may therefore throw.
struct Result {
    /// Empty for a statement that returns nothing.
    Schema schema;
    /// Never null. It must not outlive its session.
    std::unique_ptr<engine::Source> rows;
    bool is_query = false;
};

/// The arguments for `:name` and `?`.
struct Parameters {
    std::map<std::string, std::shared_ptr<const plan::Expr>, std::less<>> named;
    std::vector<std::shared_ptr<const plan::Expr>> positional;
};

/// One call of DataFrameWriter or DataFrameWriterV2.
struct Write {
    enum class Mode : uint8_t {
        // `mode(...)` with `save` or `saveAsTable`: these create a table that is missing.
        ErrorIfExists,
        Ignore,
        Append,
        Overwrite,
        // `insertInto`: columns go by position.
        InsertInto,
        InsertOverwrite,
        // `writeTo`.
        Create,
        Replace,
        CreateOrReplace,
        AppendByName,
        OverwriteWhere,
        OverwritePartitions,
    };

    RelationPtr input;
    Mode mode = Mode::ErrorIfExists;
    /// Empty to write to `path`. With both, the table is external.
    Name table;
    std::optional<std::string> path;
    /// By default the table's own, or the setting spark.sql.sources.default.
    std::optional<std::string> format;
    /// Column references, or calls of the transforms years, months, days, hours, bucket and truncate.
    std::vector<std::shared_ptr<const plan::Expr>> partition_by;
    std::vector<std::string> cluster_by;
    /// The format's, and mergeSchema, overwriteSchema, replaceWhere, partitionOverwriteMode, userMetadata,
    /// maxRecordsPerFile. With txnAppId and txnVersion, a write that the table has already seen is skipped.
    Options options;
    Properties properties;
    /// For OverwriteWhere.
    std::shared_ptr<const plan::Expr> condition;
    /// Set for a batch of a stream, which history calls STREAMING UPDATE.
    struct Batch {
        std::string query_id;
        int64_t number = 0;
    };
    std::optional<Batch> batch;
};

class State;

/// One user's connection to a lake: settings, temporary views and variables. Any number of sessions, in any processes,
/// may share a lake. Any thread may call; statements of one session may overlap.
class Session {
public:
    struct Config {
        /// Made when it is first written to. Setting spark.sql.warehouse.dir moves the session to another.
        std::string lake = "lake";
        /// The local disk, if null.
        std::shared_ptr<storage::Storage> storage;
        /// Told what is suspect but not wrong. Any thread may call it.
        std::function<void(const std::string& message)> warn;
    };

    explicit Session(Config config);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// Runs one statement. An error shows its spot in `text`, whose first line has the number `first_line`.
    Result sql(std::string_view text, const Parameters& parameters = {}, uint32_t first_line = 1);
    /// Parses with this session's settings and variables, and runs nothing.
    std::shared_ptr<const plan::Statement> parse(std::string_view text, const Parameters& parameters = {});
    Result execute(const plan::Statement& statement);
    Result query(const plan::Relation& relation);
    void write(const Write& write);

    /// Resolves a relation without running it.
    std::shared_ptr<const resolved::Plan> analyze(const plan::Relation& relation);
    Schema schema_of(const plan::Relation& relation);
    std::string explain(const plan::Relation& relation);
    /// Runs a relation now, and gives one that stands for its rows, with the same names and qualifiers.
    RelationPtr cache(const plan::Relation& relation);

    /// The value that was set, or else Spark's default for a key that Lochan knows.
    std::optional<std::string> setting(std::string_view key) const;
    /// Those that were set.
    Properties settings() const;
    /// Fails on a bad value for a key that Lochan knows; keeps any other key.
    void set(const std::string& key, const std::string& value);
    void unset(const std::string& key);
    std::string time_zone() const;

    /// A global one is reached as `global_temp.name`, from every session of this process on the same lake.
    void create_temporary_view(const std::string& name, RelationPtr query, bool replace, bool global = false);
    /// False if there was none.
    bool drop_temporary_view(const std::string& name, bool global = false);
    /// The same relation with the present definition in place of each temporary view that it names.
    RelationPtr capture_views(const RelationPtr& relation);
    /// Whether CACHE TABLE was run for this table or view.
    bool is_cached(const Name& name);
    /// It goes before a built-in function of that name.
    void register_function(const std::string& name, std::shared_ptr<const functions::Function> function);

    /// From any thread: fails running and later statements with OPERATION_CANCELED, until `resume`.
    void cancel();
    void resume();

    /// The names of schemas, tables, views and functions, and the columns of the tables used so far, for completion.
    std::vector<std::string> completions();

    /// The Delta or Iceberg table with this name, or of `format.path`; null if there is nothing of that name. Fails if
    /// the name is a view's or a plain table's.
    std::shared_ptr<table::Table> find_table(const Name& name);
    /// Starts a table, in the default format unless one is given. It exists once the transaction commits.
    std::unique_ptr<table::Transaction> create_table(const Name& name, table::Metadata metadata,
                                                     const std::optional<std::string>& format = {});
    /// With its catalog and schema.
    Name full_name(const Name& name) const;
    /// The absolute path for a user's: relative, `file:`, `dbfs:` or `/Volumes/catalog/schema/volume/...`.
    std::string resolve_path(std::string_view path);

    std::string lake() const;
    const std::shared_ptr<storage::Storage>& storage() const;
    engine::Engine& engine();
    /// For the parts above, which start an Execution of their own.
    State& state() { return *state_; }

private:
    std::unique_ptr<State> state_;
};

}  // namespace lochan::session
