#pragma once

#include <functional>
#include <span>

#include "engine/chunk.h"

namespace lochan::engine {

/// A scalar function in C++ for one place in one query, so it can capture its types, settings and compiled patterns.
/// Several threads run it at once. What it throws reaches the query's caller unchanged.
struct Kernel {
    using Run = std::function<void(std::span<const Vector> arguments, Vector& result, size_t rows)>;

    Types argument_types;
    Type result_type;
    /// Must set each of the `rows` results, and deal with NULL arguments itself.
    Run run;
    /// False if equal arguments may give different results.
    bool deterministic = true;
};

using RowFunction = std::function<Value(std::span<const Value> arguments)>;

enum class OnNull : uint8_t { ReturnNull, Call };

/// Runs a function of Values on each row: short to write, but slower than a loop over the vectors.
Kernel::Run for_each_row(RowFunction function, OnNull on_null = OnNull::ReturnNull);

}  // namespace lochan::engine
