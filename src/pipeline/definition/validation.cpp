#include "pipeline/definition/validation.h"

#include <algorithm>
#include <map>
#include <set>

#include "pipeline/definition/references.h"

namespace lochan::pipeline {
namespace {

bool reaches_stream(const Definition& definition, const Query& query, std::set<Name>& visited) {
    return plan::any_of(query.relation, is_stream) || std::ranges::any_of(query.references, [&](const auto& reference) {
               const Dataset* view = definition.find(reference.name);
               return view != nullptr && view->kind == Dataset::Kind::TemporaryView && !view->flows.empty() &&
                      visited.insert(view->name).second && reaches_stream(definition, view->flows[0].query, visited);
           });
}

void validate_flow(const Definition& definition, const Dataset& dataset, const Flow& flow) {
    const std::string name = quote_name(dataset.name.back());
    const auto pivots_by_data = [](const plan::Relation& node) {
        return node.as<plan::Pivot>() != nullptr && node.as<plan::Pivot>()->values.empty();
    };
    // A table's columns must be known before any row is.
    if (plan::any_of(flow.query.relation, pivots_by_data)) refuse("a pivot without its list of values in a pipeline");
    const bool streams = reads_stream(definition, flow.query);
    if (dataset.kind != Dataset::Kind::StreamingTable) {
        if (dataset.flows.size() > 1 ? flow.name != join(dataset.name, ".") : flow.cdc || flow.once) {
            fail("MATERIALIZED_VIEW_WITH_MULTIPLE_QUERIES",
                 "{} has a query of its own, so no flow can feed it. Make it a streaming table.", name);
        }
        if (streams && dataset.kind != Dataset::Kind::TemporaryView) {
            fail(dataset.is_table() ? "INVALID_FLOW_QUERY_TYPE.STREAMING_RELATION_FOR_MATERIALIZED_VIEW"
                                    : "INVALID_FLOW_QUERY_TYPE.STREAMING_RELATION_FOR_PERSISTED_VIEW",
                 "{} reads a stream. Make it a streaming table, or read the source whole.", name);
        }
        return;
    }
    if (!streams && !flow.once) {
        fail(
            "INVALID_FLOW_QUERY_TYPE.BATCH_RELATION_FOR_STREAMING_TABLE",
            "The streaming table {} is fed by a query that reads no stream. Write STREAM before its source (in Python, "
            "readStream), or make it a materialized view.",
            name);
    }
    const Flow& first = dataset.flows[0];
    if (flow.cdc.has_value() != first.cdc.has_value() ||
        (flow.cdc && flow.cdc->keeps_history != first.cdc->keeps_history)) {
        fail("PIPELINE_MIXED_FLOWS",
             "The flows into {} must all append, or all be AUTO CDC of one SCD type. This one differs from that at {}.",
             name, first.query.origin.where());
    }
}

void validate_rule(const Dataset& dataset, const Rule& rule) {
    const auto has_its_name = [&](const Rule& other) { return equals_ignore_case(other.name, rule.name); };
    if (&*std::ranges::find_if(dataset.rules, has_its_name) != &rule)
        fail("DUPLICATE_CONSTRAINT_NAME", "There are two constraints named {}. Rename one.", quote_name(rule.name));
    const auto is_subquery = [](const plan::Expr& part) { return part.as<plan::Subquery>() != nullptr; };
    if (rule.condition && plan::any_of(rule.condition.expr, is_subquery)) {
        fail_at(rule.condition.expr->span, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.EXPECTATION",
                "The expectation {} has a subquery. Use a FOREIGN KEY constraint or CREATE CHECK.",
                quote_name(rule.name));
    }
    if (rule.kind == Rule::Kind::ForeignKey && rule.columns.size() != rule.parent_columns.size()) {
        fail("NUM_COLUMNS_MISMATCH", "The foreign key {} has {} columns, and refers to {}.", quote_name(rule.name),
             rule.columns.size(), rule.parent_columns.size());
    }
    if (dataset.kind == Dataset::Kind::View)
        refuse("a constraint on a published view (put it on a table or a temporary view)");
    if (!dataset.is_table() && (rule.action == Action::Quarantine || rule.kind != Rule::Kind::Expect))
        refuse("QUARANTINE, UNIQUE or FOREIGN KEY on a view (put it on a table)");
}

}  // namespace

bool reads_stream(const Definition& definition, const Query& query) {
    std::set<Name> visited;
    return reaches_stream(definition, query, visited);
}

void validate_definition(const Definition& definition) {
    if (std::ranges::none_of(definition.datasets,
                             [](const Dataset& d) { return d.kind != Dataset::Kind::TemporaryView; }) &&
        definition.checks.empty()) {
        fail("RUN_EMPTY_PIPELINE", "The pipeline {} declares no table. Check `libraries` in its spark-pipeline.yml.",
             definition.spec.name);
    }
    std::map<std::string, const Flow*, LessIgnoreCase> flows;
    for (const Dataset& dataset : definition.datasets) {
        if (dataset.flows.empty()) {
            throw dataset.origin.locate(
                {"PIPELINE_DATASET_WITHOUT_FLOW",
                 fmt("Nothing feeds {}. Give it a query, or add a flow into it.", quote_name(dataset.name.back()))});
        }
        for (const Flow& flow : dataset.flows) {
            flow.query.origin.guard([&] {
                validate_flow(definition, dataset, flow);
                if (const auto [other, is_new] = flows.emplace(flow.name, &flow); !is_new) {
                    fail("PIPELINE_DUPLICATE_IDENTIFIERS.FLOW",
                         "The flow {} is already declared, at {}. Give each flow a name of its own.",
                         quote_name(flow.name), other->second->query.origin.where());
                }
            });
        }
        for (const Rule& rule : dataset.rules) rule.origin.guard([&] { validate_rule(dataset, rule); });
    }
    for (const Check& check : definition.checks) {
        if (!reads_stream(definition, check.query)) continue;
        throw check.query.origin.locate({"INVALID_FLOW_QUERY_TYPE.STREAMING_RELATION_FOR_CHECK",
                                         "A check reads its tables whole. Leave out STREAM."});
    }
}

}  // namespace lochan::pipeline
