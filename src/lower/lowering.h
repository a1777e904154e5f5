#pragma once

#include <unordered_map>

#include "engine/query.h"
#include "lower/select.h"
#include "plan/resolved_build.h"

namespace lochan::lower {

using resolved::Expr;
using resolved::ExprPtr;
using resolved::Exprs;
using resolved::Plan;
using resolved::PlanPtr;

/// What the nodes above want of a node.
struct Demand {
    /// May hold ids that the node does not have.
    ColumnIds columns;
    /// Conditions that will drop the rows that fail them, so that a source need not read those.
    Exprs filters;
};

/// What an expression is like, with all its parts.
struct Traits {
    /// The number of nodes once repeats are written out, up to a cap.
    size_t weight = 1;
    bool deterministic = true;
    bool has_subquery = false;
    bool has_aggregate = false;
    bool reads_column = false;
    /// Whether a kernel runs on columns, and so may fail for some rows.
    bool calls_kernel = false;
};

/// The expression with its constant parts computed. One that fails stays as it is.
ExprPtr fold_constants(const ExprPtr& expr, engine::Engine& engine);

/// The state of printing one query.
class Lowering {
public:
    Lowering(engine::Query& query, engine::Engine& engine) : query_(query), engine_(engine) {}

    std::string statement(const PlanPtr& root);

private:
    // lowering.cpp
    Select lower(const Plan& plan, const Demand& demand);
    std::string new_name(char prefix = 'v');
    /// A FROM item whose columns `names` stand for `ids`.
    Select open(std::string from, const std::vector<ColumnId>& ids, const std::vector<std::string>& names);
    /// Makes a subquery of `select`, with those of `ids` that it has and its order keys. `clauses` follow its WHERE.
    Select close(const Select& select, const ColumnIds& ids, std::string_view clauses = {});
    /// Makes a subquery of `select` with just these columns, and no order.
    using Items = std::vector<std::pair<ColumnId, std::string>>;
    Select close_with(const Select& select, const Items& items, std::string_view clauses = {});
    /// A whole SELECT of these output columns, in the plan's order, named `prefix`0, `prefix`1 ...
    std::string output_sql(const Plan& plan, const std::vector<size_t>& positions, Exprs filters = {},
                           std::string_view prefix = "o");
    std::string output_sql(const Plan& plan, std::string_view prefix = "o");
    /// A FROM item for a whole SELECT, whose columns stand for these of the plan's output.
    Select open_output(const std::string& sql, const Plan& plan, const std::vector<size_t>& positions);
    static std::vector<size_t> demanded_positions(const Plan& plan, const Demand& demand);
    static std::vector<size_t> all_positions(const Plan& plan);

    // leaves.cpp
    Select lower(const resolved::Scan& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Values& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Range& node, const Plan& plan, const Demand& demand);

    // rows.cpp
    Select lower(const resolved::Compute& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::ComputeWindows& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Filter& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Sort& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Limit& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Generate& node, const Plan& plan, const Demand& demand);
    /// Closes `select`, keeping `kept`, unless its computed columns can be written out inside `readers`.
    void prepare(Select& select, const Exprs& readers, const ColumnIds& kept, const ColumnIds& used_later);
    ColumnSql computed(const ExprPtr& expr, const Select& select);
    void add_condition(Select& select, const ExprPtr& condition);
    Exprs with_hints(Exprs filters, const ExprPtr& condition);

    // join.cpp
    Select lower(const resolved::Join& node, const Plan& plan, const Demand& demand);

    // group.cpp
    Select lower(const resolved::Group& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Deduplicate& node, const Plan& plan, const Demand& demand);

    // combine.cpp
    Select lower(const resolved::SetOperation& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Reference& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::Recursion& node, const Plan& plan, const Demand& demand);
    Select lower(const resolved::PreviousRound& node, const Plan& plan, const Demand& demand);

    // expression.cpp
    /// SQL over the columns of `select` and of the queries around it.
    std::string print(const ExprPtr& expr, const Select& select);
    std::string print(const ExprPtr& expr);
    std::vector<std::string> print_all(const Exprs& exprs);
    std::string print_node(const ExprPtr& expr);
    std::string print_column(ColumnId id) const;
    std::string print_native(const Expr& expr, std::string_view pattern);
    std::string print_kernel_call(const Expr& expr, const resolved::KernelCall& call);
    std::string print_subquery(const Expr& expr, const resolved::Subquery& subquery);
    /// A costly or non-deterministic part that this node would write more than once.
    ExprPtr repeated_part(const Expr& expr);
    Traits traits(const ExprPtr& expr);

    // aggregate.cpp
    /// `input_order` is the order of the rows, for a function such as `first` that sees it.
    std::string print_aggregate(const Expr& expr, std::string_view input_order = {});
    std::string print_window(const resolved::Window& window);
    std::string print_sort_keys(const std::vector<resolved::SortKey>& keys);
    /// A value that the engine orders as Spark orders `sql`.
    std::string sortable(const std::string& sql, const Type& type);
    /// The value in the one form that Spark gives a key: without -0.0, and with the entries of maps sorted.
    std::string groupable(const std::string& sql, const Type& type);
    static std::string direction_sql(const resolved::SortKey& key);

    engine::Query& query_;
    engine::Engine& engine_;
    size_t names_ = 0;
    /// The queries whose columns are in reach, innermost last.
    std::vector<const Select*> scopes_;
    std::map<ColumnId, std::string> lambda_parameters_;
    /// Parts that a name stands for while the expression around them is printed.
    std::map<const Expr*, std::string> bound_parts_;
    std::unordered_map<ExprPtr, Traits> traits_;
    std::map<std::pair<std::string, std::vector<std::string>>, std::string> kernel_calls_;
    std::map<const Plan*, size_t> reference_counts_;
    std::map<const Plan*, std::string> shared_names_;
    std::vector<std::string> shared_definitions_;
    std::map<ColumnId, std::string> recursion_names_;
};

}  // namespace lochan::lower
