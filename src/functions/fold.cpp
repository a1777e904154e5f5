#include "functions/fold.h"

#include "engine/kernel.h"
#include "plan/build.h"

namespace lochan::functions {
namespace {

using resolved::ExprPtr;
using resolved::Literal;

constexpr size_t kMaxFoldedBytes = 4096;

Value run_once(const engine::Kernel& kernel, const resolved::Exprs& literals) {
    auto types = std::make_shared<engine::Types>(kernel.argument_types);
    types->push_back(kernel.result_type);
    const engine::Chunk chunk(types);
    std::vector<engine::Vector> arguments;
    for (const ExprPtr& literal : literals) {
        arguments.push_back(chunk.column(arguments.size()));
        arguments.back().set(0, literal->as<Literal>()->value);
    }
    engine::Vector result = chunk.column(arguments.size());
    kernel.run(arguments, result, 1);
    return chunk.column(arguments.size()).get(0);
}

}  // namespace

ExprPtr try_fold(const std::function<Value()>& compute, const Type& type) {
    try {
        return resolved::constant(compute(), type);
    } catch (const Error&) {
        return nullptr;
    }
}

ExprPtr fold(const ExprPtr& expr) {
    const auto* call = expr->as<resolved::KernelCall>();
    if (call == nullptr || !expr->deterministic || !call->kernel->deterministic || expr->type.is_nested()) return expr;
    resolved::Exprs literals;
    for (const ExprPtr& child : expr->children) {
        // A child with a fingerprint has been through here already.
        literals.push_back(child->fingerprint.empty() ? fold(child) : child);
        if (literals.back()->as<Literal>() == nullptr) return expr;
    }
    const ExprPtr folded = try_fold([&] { return run_once(*call->kernel, literals); }, expr->type);
    if (!folded || folded->fingerprint.size() > kMaxFoldedBytes) return expr;
    return resolved::with_nullable(folded, expr->nullable || folded->nullable);
}

bool is_written_literal(const ExprPtr& expr) {
    const auto* literal = expr->as<Literal>();
    return literal != nullptr && expr->fingerprint == resolved::constant(literal->value, expr->type)->fingerprint;
}

}  // namespace lochan::functions
