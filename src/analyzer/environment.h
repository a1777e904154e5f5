#pragma once

#include <memory>
#include <optional>

#include "functions/registry.h"
#include "plan/resolved_plan.h"

namespace lochan::plan {
struct Expr;
struct Relation;
}  // namespace lochan::plan

namespace lochan::analyzer {

/// An argument that has been computed. `name` is set for `name => value`.
struct Constant {
    Value value;
    Type type;
    std::string name;
};

struct TableRequest {
    /// As written: it may be a temporary view, a view, a table, or format.`path`.
    Name name;
    /// VERSION AS OF: a number, or a branch or tag.
    std::optional<std::string> version;
    /// TIMESTAMP AS OF, in microseconds since 1970.
    std::optional<int64_t> timestamp;
    Options options;
    /// See `plan::TableName::captured`.
    std::shared_ptr<const void> captured;
};

/// `spark.read.format(format).load(paths)`.
struct ReadRequest {
    std::string format;
    std::vector<std::string> paths;
    std::optional<Schema> schema;
    Options options;
};

/// What CREATE FUNCTION defines.
struct SqlFunction {
    struct Parameter {
        std::string name;
        Type type;
        std::shared_ptr<const plan::Expr> default_value;
    };
    /// As a column's name shows it: with its catalog and schema, unless it is temporary.
    Name name;
    std::vector<Parameter> parameters;
    /// One of the two is set. A scalar function may have a query for its body.
    std::shared_ptr<const plan::Expr> expression;
    std::shared_ptr<const plan::Relation> query;
    bool returns_table = false;
    /// RETURNS type, or RETURNS TABLE (columns). Unset if the body decides.
    std::optional<Type> result_type;
    std::optional<Schema> result_columns;
};

/// All that the analyzer asks of the world around a statement. The session implements it. What a call throws is given
/// the span of the name that was looked up.
class Environment {
public:
    virtual ~Environment() = default;

    virtual const functions::Context& context() = 0;

    /// `resolved::scan(source, full name)` for a table; for a view, `resolved::alias` of its analyzed query. Each call
    /// must give new column ids. Fails with TABLE_OR_VIEW_NOT_FOUND. CTEs never come here.
    virtual resolved::PlanPtr table(const TableRequest& request) = 0;
    virtual resolved::PlanPtr read(const ReadRequest& request) = 0;
    /// `table_changes`, `read_files` and the like; nullptr if there is none of this name. Asked only for names that are
    /// not `range`, a generator or a SQL function.
    virtual resolved::PlanPtr table_function(const Name& name, const std::vector<Constant>& arguments) = 0;

    /// A session variable, by its name without `system.session`, in any case.
    virtual std::optional<Constant> variable(std::string_view /*name*/) { return std::nullopt; }

    /// A function that a client registered, which goes before a built-in one of the same name.
    virtual std::shared_ptr<const functions::Function> registered_function(std::string_view /*name*/) {
        return nullptr;
    }
    /// Asked only for names that are not built in.
    virtual std::shared_ptr<const SqlFunction> sql_function(const Name& /*name*/) { return nullptr; }
};

}  // namespace lochan::analyzer
