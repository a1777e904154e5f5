#include "lower/lower.h"
#include "lower/lowering.h"
#include "plan/build.h"
#include "plan/resolved_build.h"

namespace lochan::lower {
namespace {

/// The value of a literal, or of kernels over literals.
std::optional<Value> evaluate_without_engine(const Expr& expr) {
    if (const auto* literal = expr.as<resolved::Literal>()) return literal->value;
    const auto* call = expr.as<resolved::KernelCall>();
    if (call == nullptr) return std::nullopt;
    Row values;
    for (const ExprPtr& child : expr.children) {
        std::optional<Value> value = evaluate_without_engine(*child);
        if (!value) return std::nullopt;
        values.push_back(std::move(*value));
    }

    auto types = std::make_shared<engine::Types>(call->kernel->argument_types);
    types->push_back(call->kernel->result_type);
    const engine::Chunk chunk(std::move(types));
    std::vector<engine::Vector> arguments;
    for (const Value& value : values) {
        arguments.push_back(chunk.column(arguments.size()));
        arguments.back().set(0, value);
    }
    engine::Vector result = chunk.column(values.size());
    call->kernel->run(arguments, result, 1);
    return chunk.column(values.size()).get(0);
}

}  // namespace

Value evaluate(const ExprPtr& expr, engine::Engine& engine) {
    if (std::optional<Value> value = evaluate_without_engine(*expr)) return std::move(*value);
    const auto rows = engine.run(to_query(resolved::project(resolved::one_row(), {{"value", expr}}), engine));
    return engine::collect_rows(*rows).at(0).at(0);
}

ExprPtr fold_constants(const ExprPtr& expr, engine::Engine& engine) {
    return resolved::rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
        if (part->as<resolved::Literal>() != nullptr || part->as<resolved::Lambda>() != nullptr) return part;
        if (!resolved::is_constant(part)) return nullptr;
        try {
            return resolved::constant(evaluate(part, engine), part->type);
        } catch (const Error&) {
            // The query reports it, if a row ever reaches it.
            return part;
        }
    });
}

}  // namespace lochan::lower
