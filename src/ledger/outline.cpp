#include "ledger/outline.h"

#include "ledger/comma_joins.h"
#include "ledger/step_texts.h"
#include "plan/stored_table.h"

namespace lochan::ledger {
namespace {

using SetKind = resolved::SetOperation::Kind;

const resolved::StoredTable* stored_table(const Plan& plan) {
    const auto* scan = plan.as<resolved::Scan>();
    return scan != nullptr ? dynamic_cast<const resolved::StoredTable*>(scan->source.get()) : nullptr;
}

std::optional<int64_t> rows_in_range(const resolved::Range& range) {
    std::vector<Int128> bounds;
    for (const ExprPtr& bound : {range.start, range.end, range.step}) {
        const auto* literal = bound->as<resolved::Literal>();
        if (literal == nullptr || literal->value.is_null()) return std::nullopt;
        bounds.push_back(literal->value.as_int());
    }
    const Int128 step = bounds[2];
    if (step == 0) return std::nullopt;
    const Int128 rows = (bounds[1] - bounds[0] + step - (step > 0 ? 1 : -1)) / step;
    return static_cast<int64_t>(std::clamp<Int128>(rows, 0, INT64_MAX));
}

std::optional<int64_t> known_rows(const Plan& plan) {
    if (const auto* range = plan.as<resolved::Range>()) return rows_in_range(*range);
    if (plan.as<resolved::Compute>() != nullptr) return known_rows(*plan.inputs[0]);
    if (const auto* values = plan.as<resolved::Values>()) return values->rows.size();
    const resolved::StoredTable* table = stored_table(plan);
    return table != nullptr ? table->known_rows() : std::nullopt;
}

/// The name that this node gives its input, if it is an alias.
std::string alias_of(const Plan& plan) {
    if (plan.as<resolved::Compute>() == nullptr || !plan.closes_scope || plan.output.empty()) return {};
    const Name& qualifier = plan.output[0].qualifier;
    return qualifier.empty() || qualifier.back().starts_with("__") ? "" : qualifier.back();
}

/// Without a schema or a folder.
std::string short_name(const Source& source) {
    const std::string& name = source.name;
    const size_t slash = name.rfind('/', name.size() - 2);
    if (slash != std::string::npos) return name.substr(slash + 1);
    return source.location.empty() ? name : name.substr(name.rfind('.') + 1);
}

/// As the lowering decides which CTEs are computed once.
bool is_worth_sharing(const PlanPtr& plan) {
    bool costly = !is_deterministic(plan);
    resolved::for_each_node(plan, [&](const Plan& node) {
        costly |= node.inputs.size() > 1 || node.as<resolved::Group>() != nullptr ||
                  node.as<resolved::Deduplicate>() != nullptr || node.as<resolved::ComputeWindows>() != nullptr ||
                  node.as<resolved::Limit>() != nullptr;
    });
    return costly;
}

class Outliner {
public:
    Outliner(const Request& request, bool through_definitions)
        : request_(request), through_definitions_(through_definitions) {
        count_references(request.plan);
    }

    /// `alias` is the nearest name above that no step has taken.
    Node outline(const PlanPtr& plan, const std::string& alias = {}) {
        if (is_named_source(request_, *plan)) return source(plan, {});
        Node node = std::visit([&](const auto& kind) { return outline(kind, plan, alias); }, plan->node);
        // `c` says less than the table's own name.
        if (node.role != Role::Pass && node.role != Role::Source && alias.size() > 2) node.name = alias;
        return node;
    }

private:
    void count_references(const PlanPtr& plan) {
        resolved::for_each_node(plan, [&](const Plan& node) {
            if (node.as<resolved::Reference>() != nullptr) ++references_[node.inputs[0].get()];
        });
    }

    static Node over(Role role, const PlanPtr& plan, std::vector<Node> inputs) {
        std::vector<PlanPtr> plans;
        for (const Node& input : inputs) plans.push_back(input.plan);
        Node node{.role = role, .plan = with_inputs(plan, plans), .name = inputs[0].name};
        // Only what is not among the inputs is looked through again.
        Plan own = *plan;
        own.inputs.erase(own.inputs.begin(), own.inputs.begin() + std::ssize(inputs));
        node.deterministic = std::ranges::all_of(inputs, &Node::deterministic) &&
                             is_deterministic(std::make_shared<Plan>(std::move(own)));
        node.inputs = std::move(inputs);
        return node;
    }

    static Node over(Role role, const PlanPtr& plan, Node input) {
        std::vector<Node> inputs;
        inputs.push_back(std::move(input));
        return over(role, plan, std::move(inputs));
    }

    static Node described(Node node) {
        describe_step(node);
        return node;
    }

    Node source(const PlanPtr& plan, const std::string& alias) {
        Source source = source_of(request_, *plan);
        if (const auto definition = outline_definition(plan, source)) return *definition;
        if (source.location.empty() && !alias.empty()) source.name = alias;
        return {.role = Role::Source,
                .plan = plan,
                .step = {.text = source.name, .source = source},
                .name = short_name(source),
                .known_rows = known_rows(*plan),
                .deterministic = is_deterministic(plan)};
    }

    std::optional<Node> outline_definition(const PlanPtr& plan, const Source& source) {
        if (!through_definitions_ || request_.repeats_of(source).empty()) return {};
        const PlanPtr definition = request_.definition_of(source);
        if (!definition || !is_deterministic(definition)) return {};
        resolved::Compute renames;
        const Schema given = definition->schema();
        for (const resolved::Attribute& attribute : plan->output) {
            const auto position = find_field(given, attribute.field.name);
            if (!position || given[*position].type != attribute.field.type) return {};
            renames.columns.push_back({attribute.id, resolved::column(definition->output[*position])});
        }
        count_references(definition);
        return over(Role::Pass, std::make_shared<Plan>(Plan{std::move(renames), {definition}, plan->output}),
                    outline(definition));
    }

    /// Scan, Values, Range and Recursion.
    Node outline(const auto& /*leaf*/, const PlanPtr& plan, const std::string& alias) { return source(plan, alias); }

    Node expectation(Role role, const PlanPtr& plan, ExprPtr condition) {
        Node node = over(role, plan, outline(plan->inputs[0]));
        node.conditions = {std::move(condition)};
        node.step = {.kind = Step::Kind::Filter, .text = "expectation"};
        node.step.figures = {
            {0, role == Role::Warn ? Cause::Warned : Cause::Expectation, request_.labels.at(plan.get())}};
        return node;
    }

    Node outline(const resolved::Compute& compute, const PlanPtr& plan, const std::string& alias) {
        if (request_.labels.contains(plan.get())) {
            return expectation(Role::Warn, plan, resolved::column(compute.columns[0].id, {"", TypeKind::Boolean}));
        }
        const std::string own = alias_of(*plan);
        return over(Role::Pass, plan, outline(plan->inputs[0], own.size() > 2 || alias.empty() ? own : alias));
    }

    Node outline(const resolved::ComputeWindows& /*node*/, const PlanPtr& plan, const std::string& alias) {
        return over(Role::Pass, plan, outline(plan->inputs[0], alias));
    }

    Node outline(const resolved::Sort& /*node*/, const PlanPtr& plan, const std::string& alias) {
        return over(Role::Pass, plan, outline(plan->inputs[0], alias));
    }

    Node outline(const resolved::Reference& /*node*/, const PlanPtr& plan, const std::string& alias) {
        const PlanPtr& table = plan->inputs[0];
        if (references_[table.get()] == 1) {
            resolved::Compute renames;
            for (size_t i = 0; i < plan->output.size(); ++i) {
                renames.columns.push_back({plan->output[i].id, resolved::column(table->output[i])});
            }
            return over(Role::Pass, with_node(plan, std::move(renames)), outline(table, alias));
        }
        if (!is_worth_sharing(table)) return over(Role::Pass, plan, outline(table, alias));
        // Its steps are listed at its first use.
        if (!listed_.insert(table.get()).second) return source(plan, alias);
        Node node = over(Role::Pass, plan, outline(table, alias));
        node.shared = table.get();
        return node;
    }

    Node outline(const resolved::Filter& filter, const PlanPtr& plan, const std::string& /*alias*/) {
        if (request_.labels.contains(plan.get())) return expectation(Role::Filter, plan, filter.condition);
        Exprs conditions = resolved::conjuncts(filter.condition);
        Node node = outline(absorb_join_conditions(request_, plan->inputs[0], conditions));
        if (!conditions.empty() && is_first_row_of_input(conditions[0], *node.plan)) {
            node = filtered(Role::FirstRow, std::move(node), {conditions[0]});
            conditions.erase(conditions.begin());
        }
        return conditions.empty() ? node : filtered(Role::Filter, std::move(node), std::move(conditions));
    }

    Node filtered(Role role, Node input, Exprs conditions) const {
        PlanPtr plan = input.plan;
        ExprPtr all = conditions[0];
        for (const ExprPtr& part : std::span(conditions).subspan(1)) {
            all = functions::bind(request_.context, "and", {all, part});
        }
        Node node = over(role, resolved::filter(plan, all), std::move(input));
        node.conditions = std::move(conditions);
        return described(std::move(node));
    }

    Node outline(const resolved::Join& join, const PlanPtr& plan, const std::string& alias) {
        if (join.lateral && !is_deterministic(plan)) return source(plan, alias);
        std::vector<Node> inputs;
        inputs.push_back(outline(plan->inputs[0]));
        const bool looks_up = join.kind == JoinKind::Semi || join.kind == JoinKind::Anti;
        if (!looks_up && !join.lateral) inputs.push_back(outline(plan->inputs[1]));
        Node node = over(looks_up ? Role::Lookup : Role::Join, plan, std::move(inputs));
        const std::string right = join.lateral             ? "a lateral subquery"
                                  : node.inputs.size() > 1 ? node.inputs[1].name
                                                           : name_of_unlisted(plan->inputs[1]);
        describe_join(node, joined_names(node.inputs[0]), right);
        return node;
    }

    std::string name_of_unlisted(const PlanPtr& plan) const { return Outliner(*this).outline(plan).name; }

    Node outline(const resolved::SetOperation& operation, const PlanPtr& plan, const std::string& /*alias*/) {
        const PlanPtr all = with_node(plan, resolved::SetOperation{operation.kind, true});
        const auto distinct = [](Node input) {
            const PlanPtr rows = input.plan;
            return described(over(Role::Deduplicate,
                                  resolved::over(rows, resolved::Deduplicate{resolved::columns(rows->output)}),
                                  std::move(input)));
        };
        if (operation.kind == SetKind::Union) {
            std::vector<Node> inputs;
            for (const PlanPtr& input : plan->inputs) inputs.push_back(outline(input));
            Node node = described(over(Role::Union, all, std::move(inputs)));
            return operation.all ? node : distinct(std::move(node));
        }
        Node left = outline(plan->inputs[0]);
        Node node = over(Role::Lookup, all, operation.all ? std::move(left) : distinct(std::move(left)));
        describe_set_operation(node, name_of_unlisted(plan->inputs[1]));
        return node;
    }

    Node step_over_input(Role role, const PlanPtr& plan) {
        return described(over(role, plan, outline(plan->inputs[0])));
    }

    Node outline(const resolved::Group& /*node*/, const PlanPtr& plan, const std::string& /*alias*/) {
        return step_over_input(Role::Group, plan);
    }
    Node outline(const resolved::Deduplicate& /*node*/, const PlanPtr& plan, const std::string& /*alias*/) {
        return step_over_input(Role::Deduplicate, plan);
    }
    Node outline(const resolved::Limit& /*node*/, const PlanPtr& plan, const std::string& alias) {
        // A recursion may rely on the limit to end it.
        bool recurs = false;
        resolved::for_each_node(plan, [&](const Plan& node) { recurs |= node.as<resolved::Recursion>() != nullptr; });
        return recurs ? source(plan, alias) : step_over_input(Role::Limit, plan);
    }
    Node outline(const resolved::Generate& /*node*/, const PlanPtr& plan, const std::string& /*alias*/) {
        return step_over_input(Role::Generate, plan);
    }

    const Request& request_;
    bool through_definitions_;
    std::map<const Plan*, size_t> references_;
    std::set<const Plan*> listed_;
};

void add_step_nodes(const Node& node, std::vector<const Node*>& nodes) {
    for (const Node& input : node.inputs) add_step_nodes(input, nodes);
    if (node.role != Role::Pass) nodes.push_back(&node);
}

/// Gives the position of the step that the node's rows come from.
size_t add_steps(const Node& node, std::vector<Step>& steps) {
    std::vector<size_t> inputs;
    for (const Node& input : node.inputs) inputs.push_back(add_steps(input, steps));
    if (node.role == Role::Pass) return inputs[0];
    steps.emplace_back(node.step).inputs = std::move(inputs);
    return steps.size() - 1;
}

/// A union or a reference takes its inputs' columns by position.
Carried carry_by_position(const Node& node, const std::vector<Carried>& inputs) {
    Carried result;
    for (const Carried& input : inputs) result.columns.insert(input.columns.begin(), input.columns.end());
    auto plan = std::make_shared<Plan>(*node.plan);
    for (size_t i = 0; i < inputs.size(); ++i) {
        Exprs more;
        for (const auto& [key, any] : result.columns) {
            const auto own = inputs[i].columns.find(key);
            more.push_back(own != inputs[i].columns.end() ? own->second : resolved::constant({}, any->type));
        }
        plan->inputs[i] = with_columns(inputs[i].plan, node.plan->inputs[i]->output, more);
    }
    for (auto& [key, column] : result.columns) {
        plan->output.push_back({resolved::new_column_id(), {"", column->type}});
        column = resolved::column(plan->output.back());
    }
    result.plan = std::move(plan);
    return result;
}

}  // namespace

int64_t Node::rows(Cause cause) const {
    const auto found = std::ranges::find(step.figures, cause, &Figure::cause);
    return found == step.figures.end() ? 0 : found->rows;
}

void Node::set_rows(Cause cause, int64_t rows) {
    const auto found = std::ranges::find(step.figures, cause, &Figure::cause);
    if (found != step.figures.end()) found->rows = rows;
}

Node outline_of(const Request& request, bool through_definitions) {
    return Outliner(request, through_definitions).outline(request.plan);
}

Source table_source(const Name& name, const std::string& location, int64_t version) {
    if (name.size() < 3) return {location, location, version};
    return {join(std::span(name).subspan(name[0] == "spark_catalog" ? 1 : 0), "."), location, version};
}

Source source_of(const Request& request, const Plan& plan) {
    Source source;
    const Plan* leaf = &plan;
    while (leaf->as<resolved::Compute>() != nullptr) leaf = leaf->inputs[0].get();
    if (const resolved::StoredTable* table = stored_table(*leaf)) {
        source = table_source(table->table_name(), table->table_location(), table->table_version());
    } else if (const auto* scan = leaf->as<resolved::Scan>()) {
        source.name = scan->source->description();
    } else if (leaf->as<resolved::Range>() != nullptr) {
        source.name = "a range";
    } else {
        source.name = leaf->as<resolved::Values>() != nullptr ? "inline rows" : "a subquery";
    }
    if (const auto label = request.labels.find(&plan); label != request.labels.end()) source.name = label->second;
    return source;
}

std::vector<const Node*> step_nodes(const Node& root) {
    std::vector<const Node*> nodes;
    add_step_nodes(root, nodes);
    return nodes;
}

std::vector<Step> steps_of(const Node& root) {
    std::vector<Step> steps;
    add_steps(root, steps);
    return steps;
}

Carried carry_through(const Node& node, std::vector<Carried> inputs) {
    if (node.role == Role::Union || node.plan->as<resolved::Reference>() != nullptr) {
        return inputs.empty() ? Carried{node.plan} : carry_by_position(node, inputs);
    }
    const bool compares_rows = node.plan->as<resolved::SetOperation>() != nullptr;
    Carried result;
    std::vector<PlanPtr> plans;
    for (Carried& input : inputs) {
        plans.push_back(compares_rows ? resolved::with_output(input.plan, node.plan->inputs[0]->output) : input.plan);
        if (!compares_rows && node.role != Role::Group) result.columns.merge(input.columns);
    }
    result.plan = with_inputs(node.plan, plans);
    return result;
}

}  // namespace lochan::ledger
