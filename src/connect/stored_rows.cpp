#include "connect/stored_rows.h"

#include <map>

#include "plan/resolved_build.h"

namespace lochan::connect {
namespace {

using resolved::Attribute;
using resolved::Attributes;
using resolved::PlanPtr;

/// How one DataFrame names the stored columns. Each attribute's id is its position among them.
struct Naming {
    std::optional<plan::PlanId> plan_id;
    Attributes output;
    Attributes hidden;
};

Attributes among(const Attributes& attributes, const Attributes& stored) {
    Attributes found;
    for (const Attribute& attribute : attributes) {
        const auto place = std::ranges::find(stored, attribute.id, &Attribute::id);
        if (place == stored.end()) continue;
        found.push_back(attribute);
        found.back().id = place - stored.begin();
    }
    return found;
}

/// That of the plan itself, then those of the DataFrames inside it, nearest first.
std::vector<Naming> namings_of(const PlanPtr& plan, const Attributes& stored) {
    std::vector<Naming> namings;
    std::vector<const resolved::Plan*> nodes{plan.get()};
    for (size_t i = 0; i < nodes.size(); ++i) {
        const resolved::Plan& node = *nodes[i];
        if (i == 0 || node.plan_id)
            namings.push_back({node.plan_id, among(node.output, stored), among(node.hidden, stored)});
        if (node.as<resolved::Reference>() != nullptr) continue;
        for (const PlanPtr& input : node.inputs) nodes.push_back(input.get());
    }
    return namings;
}

PlanPtr scan_under(const resolved::DataSourcePtr& source, const std::vector<Naming>& namings) {
    const PlanPtr scan = resolved::scan(source);
    const auto with_ids = [&](Attributes attributes) {
        for (Attribute& attribute : attributes) attribute.id = scan->output[attribute.id].id;
        return attributes;
    };
    PlanPtr plan = scan;
    for (auto naming = namings.rbegin(); naming != namings.rend(); ++naming) {
        plan = std::make_shared<resolved::Plan>(resolved::Plan{.node = resolved::Compute{},
                                                               .inputs = {plan},
                                                               .output = with_ids(naming->output),
                                                               .hidden = with_ids(naming->hidden),
                                                               .plan_id = naming->plan_id});
    }
    return plan;
}

}  // namespace

plan::RelationPtr store_rows(session::Session& session, const plan::RelationPtr& relation) {
    const PlanPtr plan = session.analyze(*relation);
    Attributes columns = plan->output;
    for (const Attribute& key : plan->hidden) {
        if (key.qualified_only) columns.push_back(key);
    }
    const auto rows = session.cache(*plan::make_relation(plan::ResolvedRelation{resolved::with_output(plan, columns)}));
    resolved::DataSourcePtr source;
    resolved::for_each_node(session.analyze(*rows), [&](const resolved::Plan& node) {
        if (const auto* scan = node.as<resolved::Scan>()) source = scan->source;
    });
    const auto make = [source, namings = namings_of(plan, columns)] { return scan_under(source, namings); };
    return plan::make_relation(plan::ResolvedRelation{.make = make});
}

}  // namespace lochan::connect
