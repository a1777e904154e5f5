#pragma once

#include "analyzer/analysis.h"

/// Analyzing relations: one overload of `analyze_node` for each construct.
namespace lochan::analyzer {

PlanPtr analyze_relation(Analysis& analysis, const plan::Relation& relation);
/// Marks a plan as the DataFrame with this id, if there is one.
PlanPtr with_plan_id(PlanPtr plan, std::optional<plan::PlanId> id);

// source.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::OneRow& node);
PlanPtr analyze_node(Analysis& analysis, const plan::TableName& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Values& node);
PlanPtr analyze_node(Analysis& analysis, const plan::LocalRows& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Read& node);
PlanPtr analyze_node(Analysis& analysis, const plan::ResolvedRelation& node);

// table_function.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::TableFunction& node);
PlanPtr analyze_node(Analysis& analysis, const plan::LateralView& node);

// select.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::Select& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Filter& node);
/// A Select and the Sort above it, whose keys may use its groups.
PlanPtr analyze_sorted_select(Analysis& analysis, const plan::Relation& select, const plan::Sort& sort);

// order.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::Sort& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Limit& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Tail& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Sample& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Hint& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Repartition& node);
/// With positions and ALL taken from `output`.
std::vector<resolved::SortKey> resolve_order(Analysis& analysis, const plan::Sort& sort, const Attributes& output,
                                             const Scope& scope);
PlanPtr apply_sort(Analysis& analysis, const plan::Sort& sort, PlanPtr input);
/// The position that `GROUP BY 2` or `ORDER BY 2` names, counted from 0. Nothing if it is not an integer literal.
std::optional<size_t> ordinal_of(const plan::Expr& expr, size_t count, std::string_view clause);
/// Whether the expression is the bare word ALL, and no column has that name.
bool is_keyword_all(Analysis& analysis, const plan::Expr& expr, const Scope& scope);

// join.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::Join& node);

// set_operation.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::SetOperation& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Deduplicate& node);
PlanPtr combine(Analysis& analysis, const plan::SetOperation& node, PlanPtr left, PlanPtr right);
PlanPtr distinct(const PlanPtr& input);
/// The same names with these types.
PlanPtr cast_columns(Analysis& analysis, const PlanPtr& input, const std::vector<Type>& types);

// common_table.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::With& node);
/// nullptr if no common table in reach has this name.
PlanPtr read_common_table(Analysis& analysis, const std::string& name);

// pivot.cpp and unpivot.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::Pivot& node);
PlanPtr analyze_node(Analysis& analysis, const plan::Unpivot& node);

// columns.cpp
PlanPtr analyze_node(Analysis& analysis, const plan::Aliased& node);
PlanPtr analyze_node(Analysis& analysis, const plan::WithColumns& node);
PlanPtr analyze_node(Analysis& analysis, const plan::WithColumnsRenamed& node);
PlanPtr analyze_node(Analysis& analysis, const plan::DropColumns& node);
PlanPtr analyze_node(Analysis& analysis, const plan::ToDF& node);
PlanPtr analyze_node(Analysis& analysis, const plan::ToSchema& node);
/// Gives each column the name at its position, and an id of its own. Changes nothing if there are no names.
PlanPtr rename_columns(const PlanPtr& input, const std::vector<std::string>& names);

}  // namespace lochan::analyzer
