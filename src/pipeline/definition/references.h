#pragma once

#include <functional>

#include "plan/relation.h"

namespace lochan::pipeline {

using ReplaceSource = std::function<plan::RelationPtr(const plan::RelationPtr&)>;

/// Calls `replace` for each Read, TableFunction and TableName that is not a CTE, in subqueries too. What it gives
/// takes that place; nullptr changes nothing.
plan::RelationPtr rewrite_sources(const plan::RelationPtr& query, const ReplaceSource& replace);

/// Whether this node itself is read as a stream.
bool is_stream(const plan::Relation& relation);

/// A copy with the same span and plan id, whose node, a `Node`, `change` has altered.
template <class Node, class Change>
plan::RelationPtr altered(const plan::Relation& relation, Change change) {
    auto copy = std::make_shared<plan::Relation>(relation);
    change(std::get<Node>(copy->node));
    return copy;
}

/// A source as it is read whole, with a relative path taken from `folder`.
plan::RelationPtr as_batch(const plan::RelationPtr& source, const std::string& folder);

/// A stream of Databricks' Auto Loader, `cloudFiles`, as one of Spark's file source.
plan::Read without_auto_loader(plan::Read read);

}  // namespace lochan::pipeline
