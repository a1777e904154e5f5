#pragma once

#include "ledger/outline.h"

/// The figures that each kind of step has, and their words.
namespace lochan::ledger {

/// Fills in the kind, text and figures of a node that has no second input to name.
void describe_step(Node& node);
/// The same for a Join, and for a Lookup that is a join; `left` and `right` name its sides.
void describe_join(Node& node, const std::string& left, const std::string& right);
/// The node's name, with those that were joined to it: "orders, customers and items".
std::string joined_names(const Node& node);
/// Of a described join: "orders with payments on order_id".
std::string join_text(const Node& node);
void describe_set_operation(Node& node, const std::string& right);

/// Whether the condition is `row_number() = 1` for a window that only Compute nodes part from it.
bool is_first_row_of_input(const ExprPtr& condition, const Plan& input);

}  // namespace lochan::ledger
