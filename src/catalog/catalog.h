#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "table/table.h"

namespace lochan::catalog {

enum class Kind : uint8_t { Table, FileTable, View, Function, Volume };

/// Tables of both kinds and views share one set of names in a schema; functions and volumes each have their own.
enum class Shelf : uint8_t { Relations, Functions, Volumes };
Shelf shelf_of(Kind kind);

/// What a name stands for. A Delta or Iceberg table keeps its own metadata, so only the first five members tell of it.
struct Entry {
    Kind kind = Kind::Table;
    /// In lower case: "delta", "iceberg", "parquet", "csv" ...
    std::string format;
    std::string location;
    /// The files are not the catalog's, and stay when the name is dropped.
    bool external = false;
    table::TablePtr table;

    /// With the partition columns, last.
    Schema schema;
    std::vector<std::string> partition_columns;
    Options options;
    Properties properties;
    std::optional<std::string> comment;

    /// A view's query, or a function's whole CREATE statement.
    std::string text;
    /// The catalog and schema in which the names in `text` are looked up, and the settings under which it was written.
    Name scope;
    Properties settings;
    /// For each column of a view, the query's column that gives it. Empty if the view follows its query.
    std::vector<std::string> query_columns;
};

struct Listed {
    std::string name;
    Kind kind;
};

struct SchemaInfo {
    std::string location;
    std::optional<std::string> comment;
    Properties properties;
};

/// Names to schemas and what they hold. Another process may change it at any time; any thread may call it.
class Catalog {
public:
    virtual ~Catalog() = default;

    /// The only format that its tables can have, if there is one.
    virtual std::optional<std::string> only_format() const = 0;

    /// Those directly inside `parent`, which may be empty; in order.
    virtual std::vector<std::string> list_schemas(const Name& parent) = 0;
    virtual std::optional<SchemaInfo> find_schema(const Name& schema) = 0;
    /// False if it exists. An empty location leaves the choice to the catalog.
    virtual bool create_schema(const Name& schema, const SchemaInfo& info) = 0;
    virtual void alter_schema(const Name& schema, const SchemaInfo& info) = 0;
    /// The caller has dropped all that it held.
    virtual void drop_schema(const Name& schema) = 0;

    /// In order of name.
    virtual std::vector<Listed> list(const Name& schema, Shelf shelf) = 0;
    virtual std::optional<Entry> find(const Name& schema, const std::string& name, Shelf shelf) = 0;

    /// Starts a Delta or Iceberg table in the catalog's own place. It has its name once the transaction commits.
    virtual std::unique_ptr<table::Transaction> create_table(const Name& schema, const std::string& name,
                                                             const std::string& format, table::Metadata metadata) = 0;
    /// Gives a name to anything else, an external table too; false if the name is taken. A FileTable or Volume that is
    /// not external gets a location, which `find` tells.
    virtual bool add(const Name& schema, const std::string& name, const Entry& entry) = 0;
    /// Changes what `add` stored.
    virtual void replace(const Name& schema, const std::string& name, const Entry& entry) = 0;
    /// With its files, unless it is external.
    virtual void drop(const Name& schema, const std::string& name, Shelf shelf) = 0;
    /// A table or a view. The new name is free.
    virtual void rename(const Name& schema, const std::string& name, const Name& new_schema,
                        const std::string& new_name) = 0;
};

using CatalogPtr = std::shared_ptr<Catalog>;
using Formats = std::vector<std::shared_ptr<table::Format>>;

/// Null if none has this name, in any case.
std::shared_ptr<table::Format> find_format(const Formats& formats, std::string_view name);
/// The table in a folder, of whichever format; nothing if it holds none.
std::optional<Entry> detect_table(const Formats& formats, const std::string& location);

}  // namespace lochan::catalog
