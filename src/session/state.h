#pragma once

#include <set>

#include "analyzer/environment.h"
#include "catalog/catalog.h"
#include "engine/query.h"
#include "session/registry.h"
#include "session/session.h"
#include "session/settings.h"

namespace lochan::session {

inline constexpr std::string_view kLakeCatalog = "spark_catalog";
inline constexpr std::string_view kGlobalViewSchema = "global_temp";

class Bookkeeper;
struct TemporaryView;
using TemporaryViewPtr = std::shared_ptr<const TemporaryView>;

/// What a query's temporary views and plain files were when a view was made of it.
struct Bindings {
    std::map<std::string, TemporaryViewPtr> views;
    std::map<std::string, resolved::DataSourcePtr> sources;
};

struct TemporaryView {
    /// Its columns, scope and settings, and its text if it has any.
    catalog::Entry entry;
    RelationPtr query;
    /// Set unless it was written in SQL, in which case its names are looked up at each use.
    std::shared_ptr<const Bindings> bindings;
};

struct Variable {
    Type type;
    Value value;
    /// For `SET VARIABLE v = DEFAULT`; null for NULL.
    std::shared_ptr<const plan::Expr> initial;
};

/// All that lasts from one statement of a session to the next. Any thread may use it.
class State {
public:
    explicit State(Session::Config config);

    std::shared_ptr<storage::Storage> storage;
    /// Never empty.
    std::function<void(const std::string& message)> warn;
    engine::Engine engine;
    Settings settings;
    /// Delta Lake first.
    catalog::Formats formats;
    Registry<TemporaryView> views;
    Registry<Variable> variables;
    /// The quoted full names that CACHE TABLE was given.
    Registry<bool> cached;
    Registry<functions::Function> client_functions;
    Registry<analyzer::SqlFunction> sql_functions;
    /// Null unless the session's writes are accounted for.
    std::shared_ptr<Bookkeeper> bookkeeper;

    /// With the lake's folder among the settings.
    std::optional<std::string> setting(std::string_view key) const;
    /// What a table format needs of this session.
    table::Context table_context();

    /// Absolute.
    std::string lake() const;
    Registry<TemporaryView>& global_views() const;

    /// In lower case, and `spark_catalog` for `workspace` unless the settings make that a catalog of its own.
    std::string canonical_catalog_name(std::string_view name) const;
    /// The lake's own catalog, one that CREATE CATALOG made in it, or one that the settings describe; else null.
    catalog::CatalogPtr find_catalog(const std::string& name);
    /// Its "schemas" are the catalogs that CREATE CATALOG made.
    catalog::CatalogPtr made_catalogs();
    std::vector<std::string> catalog_names();

    /// The current catalog, then the parts of the current schema.
    Name scope();
    void set_scope(Name scope);

    /// For completion.
    void remember_columns(const Schema& schema);
    std::vector<std::string> remembered_columns() const;

private:
    catalog::CatalogPtr open_configured_catalog(const std::string& name);

    std::string initial_lake_;

    mutable std::mutex mutex_;
    Name scope_;
    std::set<std::string> columns_;
    /// By name and options, so that a change of settings opens it anew.
    std::map<std::pair<std::string, Properties>, catalog::CatalogPtr> configured_catalogs_;
};

}  // namespace lochan::session
