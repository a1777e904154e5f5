#pragma once

#include "plan/resolved_expr.h"

/// The words in which a ledger speaks of expressions and numbers.
namespace lochan::ledger {

/// Close to what the user wrote: `status = 'paid'`. Empty for an expression that the analyzer made.
std::string text_of(const resolved::ExprPtr& expr);
/// The same, with just the name for an equality of two columns that share it.
std::string join_condition_text(const resolved::ExprPtr& condition);
/// "a, b", and past a few, how many more.
std::string list_text(const resolved::Exprs& exprs);

/// "1,234,567.89", for a plain decimal number.
std::string with_commas(std::string number);
std::string with_commas(int64_t number);

/// Plain decimal numbers. A double is rounded, so that the order in which it was summed does not show.
std::string total_text(Int128 unscaled, int scale);
std::string total_text(double total);
/// The sum of two such texts; empty if either is.
std::string added_totals(const std::string& a, const std::string& b);

}  // namespace lochan::ledger
