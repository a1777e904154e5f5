// WITH, and WITH RECURSIVE.

#include <algorithm>
#include <ranges>

#include "analyzer/relations.h"
#include "functions/coercion.h"

namespace lochan::analyzer {
namespace {

constexpr int64_t kDefaultMaxRounds = 100;

bool reads_round(const PlanPtr& plan, ColumnId recursion) {
    bool found = false;
    resolved::for_each_node(plan, [&](const Plan& node) {
        const auto* round = node.as<resolved::PreviousRound>();
        found |= round != nullptr && round->recursion == recursion;
    });
    return found;
}

/// Each round sees only the rows of the round before, so a node that needs all rows at once would be wrong.
void check_places(const PlanPtr& step, ColumnId recursion) {
    const auto reject_under = [&](const PlanPtr& input) {
        if (!reads_round(input, recursion)) return;
        fail("INVALID_RECURSIVE_REFERENCE.PLACE",
             "A recursive table cannot read itself under an aggregate, a window or a sort, in a subquery, or on the "
             "optional side of a join. Do that outside the recursion.");
    };
    resolved::for_each_node(step, [&](const Plan& node) {
        using resolved::JoinKind;
        if (node.as<resolved::Group>() != nullptr || node.as<resolved::ComputeWindows>() != nullptr ||
            node.as<resolved::Sort>() != nullptr) {
            reject_under(node.inputs[0]);
        }
        if (const auto* join = node.as<resolved::Join>(); join != nullptr && join->kind != JoinKind::Inner) {
            if (join->kind == JoinKind::Right || join->kind == JoinKind::Full) reject_under(node.inputs[0]);
            if (join->kind != JoinKind::Right) reject_under(node.inputs[1]);
        }
        resolved::for_each_expression(node, [&](const ExprPtr& expr) {
            resolved::for_each_part(expr, [&](const Expr& part) {
                if (const auto* subquery = part.as<resolved::Subquery>()) reject_under(subquery->plan);
            });
        });
    });
}

PlanPtr with_types_of(Analysis& analysis, const Plan& first, const PlanPtr& step) {
    if (first.output.size() != step->output.size()) {
        fail("NUM_COLUMNS_MISMATCH", "The two parts of a recursive table have {} and {} columns.", first.output.size(),
             step->output.size());
    }
    std::vector<Type> types;
    for (const Attribute& column : first.output) {
        const Type& later = step->output[types.size()].field.type;
        types.push_back(column.field.type);
        if (functions::common_type(types.back(), later, analysis.context.ansi) == types.back()) continue;
        fail("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
             "The recursive column {} starts as {} and goes on as {}. Cast the first.", quote_name(column.field.name),
             types.back().to_sql(), later.to_sql());
    }
    return cast_columns(analysis, step, types);
}

std::optional<int64_t> max_rounds(const Analysis& analysis, const plan::CommonTable& table) {
    constexpr std::string_view kKey = "spark.sql.cteRecursionLevelLimit";
    const std::optional<std::string> setting = analysis.context.setting ? analysis.context.setting(kKey) : std::nullopt;
    const int64_t limit = table.max_recursion ? *table.max_recursion
                          : setting           ? parse_int_option(kKey, *setting)
                                              : kDefaultMaxRounds;
    return limit < 0 ? std::nullopt : std::optional(limit);
}

void define_all(Analysis& analysis, const plan::With& with);

PlanPtr analyze_recursive(Analysis& analysis, const plan::CommonTable& table) {
    const Override restore(analysis.common_tables, analysis.common_tables);
    const size_t own_entry = analysis.common_tables.size();
    analysis.common_tables.push_back({table.name, nullptr});
    const plan::Relation* body = table.query.get();
    while (const auto* with = body->as<plan::With>()) {
        define_all(analysis, *with);
        body = with->input.get();
    }
    const auto* parts = body->as<plan::SetOperation>();
    if (parts == nullptr || parts->kind != plan::SetOperation::Kind::Union) {
        return rename_columns(analyze_relation(analysis, *body), table.columns);
    }

    const PlanPtr first = rename_columns(analyze_relation(analysis, *parts->left), table.columns);
    Schema schema = first->schema();
    for (Field& field : schema) field.nullable = true;
    const ColumnId id = resolved::new_column_id();
    analysis.common_tables[own_entry].plan =
        std::make_shared<Plan>(Plan{resolved::PreviousRound{id}, {}, resolved::new_attributes(schema)});
    const PlanPtr step = analyze_relation(analysis, *parts->right);
    if (!reads_round(step, id)) return combine(analysis, *parts, first, step);

    if (!parts->all) fail("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "A recursive table needs UNION ALL.");
    check_places(step, id);
    return std::make_shared<Plan>(Plan{resolved::Recursion{id, max_rounds(analysis, table)},
                                       {first, with_types_of(analysis, *first, step)},
                                       resolved::new_attributes(schema)});
}

void define_all(Analysis& analysis, const plan::With& with) {
    for (const plan::CommonTable& table : with.tables) {
        try {
            PlanPtr plan = with.recursive ? analyze_recursive(analysis, table)
                                          : rename_columns(analyze_relation(analysis, *table.query), table.columns);
            analysis.common_tables.push_back({table.name, std::move(plan)});
        } catch (Error& error) {
            error.locate(table.span);
            throw;
        }
    }
}

}  // namespace

PlanPtr analyze_node(Analysis& analysis, const plan::With& node) {
    const Override restore(analysis.common_tables, analysis.common_tables);
    define_all(analysis, node);
    return analyze_relation(analysis, *node.input);
}

PlanPtr read_common_table(Analysis& analysis, const std::string& name) {
    for (const CommonTable& table : std::views::reverse(analysis.common_tables)) {
        if (!analysis.same_name(table.name, name)) continue;
        if (!table.plan) {
            fail("INVALID_RECURSIVE_CTE", "{} can read itself only in the second part of a UNION ALL.",
                 quote_name(name));
        }
        return resolved::alias(resolved::reference(table.plan), {name});
    }
    return nullptr;
}

}  // namespace lochan::analyzer
