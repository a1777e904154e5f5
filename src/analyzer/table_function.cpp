// Functions in FROM, and LATERAL VIEW.

#include "analyzer/expressions.h"
#include "analyzer/relations.h"
#include "functions/cast.h"

namespace lochan::analyzer {
namespace {

Constant constant_argument(Analysis& analysis, const plan::Expr& written, const Name& function) {
    const auto* named = written.as<plan::NamedArgument>();
    const ExprPtr value = resolve_expression(analysis, named != nullptr ? *named->value : written, {});
    if (!resolved::is_constant(value)) {
        fail_at(written.span, "NON_FOLDABLE_ARGUMENT", "The arguments of {} must be constants, and \"{}\" is not.",
                quote_name(function), value->display);
    }
    return {analysis.value_of(value), value->type, named != nullptr ? named->name : ""};
}

PlanPtr range(Analysis& analysis, const plan::TableFunction& node) {
    if (node.arguments.empty() || node.arguments.size() > 4) {
        fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
             "`range` takes ([start,] end[, step[, partitions]]), but got {} arguments.", node.arguments.size());
    }
    std::vector<int64_t> bounds;
    for (const plan::ExprPtr& written : node.arguments) {
        const Constant argument = constant_argument(analysis, *written, node.name);
        if (!argument.name.empty()) fail("NAMED_PARAMETERS_NOT_SUPPORTED", "`range` takes no named arguments.");
        const bool is_number = argument.type.is_numeric() || argument.type.is(TypeKind::String);
        const Value bound = is_number
                                ? functions::cast_value(analysis.context, argument.value, argument.type, TypeKind::Long)
                                : Value();
        if (bound.is_null()) {
            fail_at(written->span, "UNEXPECTED_INPUT_TYPE",
                    "The arguments of `range` must be integers that are not NULL.");
        }
        bounds.push_back(bound.as_int());
    }
    if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
    if (bounds.size() == 2) bounds.push_back(1);
    if (bounds[2] == 0) fail("FAILED_FUNCTION_CALL", "The step of `range` cannot be 0.");
    const auto bound = [&](size_t index) { return resolved::constant(bounds[index], TypeKind::Long); };
    return std::make_shared<Plan>(Plan{
        resolved::Range{bound(0), bound(1), bound(2)}, {}, resolved::new_attributes({{"id", TypeKind::Long, false}})});
}

/// The input's columns, then the generator's.
PlanPtr with_generated(const PlanPtr& input, const Generator& generator, const Name& qualifier) {
    require_plain(generator.elements, "the argument of a generator");
    const Attributes columns = resolved::new_attributes(generator.columns, qualifier);
    Attributes output = input->output;
    output.insert(output.end(), columns.begin(), columns.end());
    return resolved::with_output(generate(input, generator, columns), std::move(output), input->hidden);
}

}  // namespace

PlanPtr analyze_node(Analysis& analysis, const plan::TableFunction& node) {
    if (node.streaming) refuse("a streaming source in a batch query");
    if (node.name.size() == 1 && equals_ignore_case(node.name[0], "range")) return range(analysis, node);
    const std::optional<functions::Kind> kind = function_kind(analysis, node.name);
    if (kind == functions::Kind::Generator) {
        return with_generated(resolved::one_row(), resolve_generator(analysis, {node.name, node.arguments}, {}, {}),
                              {});
    }
    if (kind) fail("NOT_A_TABLE_FUNCTION", "{} gives a value. Call it in a select list.", quote_name(node.name));
    if (const auto function = analysis.environment.sql_function(node.name)) {
        return call_sql_table_function(analysis, *function, node.arguments);
    }
    std::vector<Constant> arguments;
    for (const plan::ExprPtr& written : node.arguments)
        arguments.push_back(constant_argument(analysis, *written, node.name));
    if (PlanPtr plan = analysis.environment.table_function(node.name, arguments)) return plan;
    for (const std::string_view name : {"collations", "python_worker_logs", "sql_keywords"}) {
        if (equals_ignore_case(node.name.back(), name)) refuse(fmt("the table function {}", name));
    }
    fail("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "There is no table function named {}.", quote_name(node.name));
}

PlanPtr analyze_node(Analysis& analysis, const plan::LateralView& node) {
    const PlanPtr input = analyze_relation(analysis, *node.input);
    const Scope scope{.input = input};
    if (!is_generator(analysis, *node.generator)) {
        const ExprPtr value = resolve_expression(analysis, *node.generator, scope);
        fail_at(node.generator->span, "UNSUPPORTED_GENERATOR.NOT_GENERATOR",
                "LATERAL VIEW needs a generator such as explode, but got \"{}\".", value->display);
    }
    const Generator generator =
        resolve_generator(analysis, std::get<plan::Call>(node.generator->node), scope, node.columns, node.outer);
    return with_generated(input, generator, node.alias.empty() ? Name{} : Name{node.alias});
}

}  // namespace lochan::analyzer
