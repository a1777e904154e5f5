#pragma once

#include "engine/query.h"
#include "ledger/request.h"

/// Two ways to the same ledger.
namespace lochan::ledger {

/// `false` turns the ledger off. Those who call the functions below look at it.
inline constexpr std::string_view kEnabledSetting = "lochan.ledger.enabled";

/// Runs a plan to its end, and gives the number of rows that it stored.
using Write = std::function<int64_t(const resolved::PlanPtr&)>;

/// Counts the rows as they pass: `write` gets a plan with the same output as the request's, which tallies as it runs.
/// If that fails, `write` may be called again, with a plainer plan, and must start afresh. So an error that leaves here
/// is one that the plain query raises. What is not deterministic runs only inside `write`.
Ledger count_while_writing(const Request& request, engine::Engine& engine, const Write& write);

/// Counts by further queries, made only of Spark's functions as the request's context binds them. It is slower, and
/// needs a deterministic query, but any engine can run it.
Ledger count_by_queries(const Request& request, const Collect& collect, int64_t rows_written);

}  // namespace lochan::ledger
