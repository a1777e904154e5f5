#pragma once

#include "functions/convert.h"
#include "functions/registry.h"

/// Binding for a plan that Spark will run. Functions are checked and typed as ever, but each call stays one node that
/// names Spark's function: a SparkCall, or an Aggregate with Spark's name. The plan's shape is the same either way.
namespace lochan::functions {

/// The setting that turns this on, if it is "true". Such plans cannot run on the engine.
inline constexpr std::string_view kForSparkSetting = "lochan.internal.forSpark";
bool is_for_spark(const Context& context);

/// The function of a KernelCall that has a form in Spark SQL.
struct SparkCall {
    /// One of Spark's functions or operators, over the children; or else a pattern, written as a Native's is.
    std::string name;
    std::string pattern;
    /// The settings that it was bound under, where they may matter.
    std::optional<bool> ansi;
    std::optional<std::string> time_zone;
    /// Empty if only Spark can run it.
    engine::Kernel::Run run_here;

    void operator()(std::span<const engine::Vector> arguments, engine::Vector& result, size_t rows) const;
};

const SparkCall* as_spark_call(const resolved::Expr& expr);

/// The same KernelCall, with a pattern for Spark.
ExprPtr with_spark_form(const ExprPtr& kernel_call, std::string pattern);
/// The same for a kernel that casts; unchanged if Spark has no such cast.
ExprPtr with_spark_form(const Context& context, const ExprPtr& kernel_call, const Conversion& conversion);

/// A SparkCall that gives what `bound` does.
ExprPtr spark_pattern(const Context& context, std::string pattern, Exprs children, const ExprPtr& bound);

/// In place of `function.bind(call)`, once the arguments are arranged. Only the first `written` were given.
ExprPtr bind_for_spark(const Function& function, Call& call, size_t written);

}  // namespace lochan::functions
