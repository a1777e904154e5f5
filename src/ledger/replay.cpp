#include "ledger/replay.h"

#include "ledger/queries.h"
#include "ledger/step_texts.h"

namespace lochan::ledger {
namespace {

JoinKind mirrored(JoinKind kind) {
    return kind == JoinKind::Left ? JoinKind::Right : kind == JoinKind::Right ? JoinKind::Left : kind;
}

/// Cuts an outline down to the way of the chosen rows, and gives each node a column that marks them.
class Tracer {
public:
    Tracer(const Queries& queries, const Chooser& choose) : queries_(queries), choose_(choose) {}

    /// Nothing if no source at or below the node is chosen from.
    std::optional<Node> follow(const Node& node) const {
        Node traced = node;
        if (node.role == Role::Source) {
            const ExprPtr condition = choose_(node.plan);
            if (!condition) return {};
            traced.chosen = define(traced.plan, queries_.is_true(condition));
            return traced;
        }
        traced.inputs.clear();
        std::vector<Carried> inputs;
        for (const Node& input : node.inputs) {
            std::optional<Node> inner =
                traced.inputs.empty() || node.role == Role::Union ? follow(input) : std::nullopt;
            inputs.push_back(inner ? Carried{inner->plan, {{nullptr, inner->chosen}}} : Carried{input.plan});
            if (inner) traced.inputs.push_back(std::move(*inner));
        }
        if (traced.inputs.empty()) return {};
        const bool is_first = !inputs[0].columns.empty();
        Carried carried = carry_through(node, std::move(inputs));
        traced.plan = carried.plan;
        traced.chosen = carried.columns[nullptr];

        if (node.role == Role::Union) describe_step(traced);
        if (node.role == Role::Join) orient(traced, node, is_first);
        if (node.role == Role::Group) mark_groups(traced);
        if (node.role == Role::Lookup && !traced.chosen) mark_equal_rows(traced, node);
        return traced;
    }

private:
    /// Makes the traced side the join's first, and leaves out what befalls the other.
    static void orient(Node& traced, const Node& node, bool is_first) {
        if (!is_first) {
            const auto& join = std::get<resolved::Join>(node.plan->node);
            const PlanPtr swapped = resolved::join_plans(traced.plan->inputs[1], traced.plan->inputs[0],
                                                         {mirrored(join.kind), join.condition});
            auto plan = std::make_shared<Plan>(*swapped);
            plan->output = node.plan->output;
            traced.plan = std::move(plan);
            describe_join(traced, node.inputs[1].name, joined_names(node.inputs[0]));
        }
        std::erase_if(traced.step.figures, [](const Figure& figure) {
            return figure.cause == Cause::Unused || figure.cause == Cause::KeptUnmatched;
        });
    }

    void mark_groups(Node& traced) const {
        const PlanPtr marks = summarize(traced.inputs[0].plan, {}, {queries_.call("max", {traced.inputs[0].chosen})});
        const resolved::Definition mark = marks->inputs[0]->as<resolved::Group>()->aggregates.at(0);
        resolved::Group group = std::get<resolved::Group>(traced.plan->node);
        group.aggregates.push_back(mark);
        traced.plan = with_node(traced.plan, std::move(group));
        traced.chosen = resolved::column(mark.id, {"", TypeKind::Boolean});
    }

    /// INTERSECT and EXCEPT can carry no column, so their rows are marked by being equal to chosen ones.
    static void mark_equal_rows(Node& traced, const Node& node) {
        using Kind = resolved::SetOperation::Kind;
        const Node& input = traced.inputs[0];
        const resolved::Attributes& output = node.plan->output;
        const PlanPtr chosen =
            resolved::with_output(Queries::chosen_rows(input, input.plan), node.inputs[0].plan->output);
        const auto part = [&](Kind kind) {
            const PlanPtr rows = std::make_shared<Plan>(
                Plan{resolved::SetOperation{kind}, {node.plan, resolved::reference(chosen)}, output});
            return with_columns(rows, output, {resolved::constant(kind == Kind::Intersect, TypeKind::Boolean)});
        };
        const PlanPtr kept = part(Kind::Intersect);
        traced.plan = std::make_shared<Plan>(
            Plan{resolved::SetOperation{}, {kept, resolved::reference(part(Kind::Except))}, kept->output});
        traced.chosen = resolved::column(kept->output.back());
    }

    const Queries& queries_;
    const Chooser& choose_;
};

bool is_like(const Figure& a, const Figure& b) { return a.cause == b.cause && a.text == b.text; }

}  // namespace

PlanPtr rows_behind(const Request& request, const Ledger& ledger, const Figure& figure) {
    if (figure.cause == Cause::Unreadable) return nullptr;
    // By its words and not its number, since the ledger may have been added to.
    size_t earlier = 0;
    for (const Step& step : ledger.steps) {
        for (const Figure& other : step.figures)
            earlier += is_like(other, figure) && other.number < figure.number ? 1 : 0;
    }
    const Node root = outline_of(request);
    for (const Node* node : step_nodes(root)) {
        for (size_t i = 0; i < node->step.figures.size(); ++i) {
            if (!is_like(node->step.figures[i], figure) || earlier-- != 0) continue;
            const PlanPtr rows = tolerant(Queries(request.context).rows_of(*node, i));
            return figure.rows == 0 ? resolved::limit(rows, 0) : rows;
        }
    }
    fail("LEDGER_FIGURE_NOT_FOUND", "The table's query no longer has the step '{}'. Write the table again.",
         figure.text);
}

Trace trace(const Request& request, const Chooser& choose, const Collect& collect) {
    const Queries queries(request.context);
    const Node whole = outline_of(request);
    std::optional<Node> root = Tracer(queries, choose).follow(whole);
    if (!root) {
        std::vector<std::string> sources;
        for (const Node* node : step_nodes(whole)) {
            const auto name = [](const resolved::Attribute& column) { return column.field.name; };
            if (node->role != Role::Source) continue;
            sources.push_back(fmt("\n  {}: {}", node->step.text, join(node->plan->output, ", ", name)));
        }
        fail("LEDGER_NOTHING_TO_TRACE", "The condition must read the columns of one of the table's inputs:{}\n",
             join(sources, ""));
    }
    queries.count(*root, tolerantly(collect));
    const PlanPtr rows = resolved::with_output(Queries::chosen_rows(*root, root->plan), request.plan->output);
    return {{steps_of(*root), root->last_step().rows_out}, tolerant(rows)};
}

}  // namespace lochan::ledger
