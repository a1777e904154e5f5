#pragma once

#include <mutex>
#include <set>

#include "connect/message.h"
#include "pipeline/definition/declarations.h"

namespace lochan::connect {

/// The pipeline that a client is defining. Its tables do not exist yet, or not as they will be, but DataFrames over
/// them must have columns. So each source is held by a placeholder that works out its columns only if they are asked
/// for.
class Graph {
public:
    explicit Graph(pipeline::Declarations& declarations) : declarations_(declarations) {}

    pipeline::Declarations& declarations() const { return declarations_; }

    /// For a Read message.
    plan::RelationPtr read(const Message& message);
    /// With a placeholder for each table that a SQL query names.
    plan::RelationPtr with_placeholders(const plan::RelationPtr& query);
    /// What `translate` gives, with the sources back in their placeholders' places.
    plan::RelationPtr flow_query(const std::function<plan::RelationPtr()>& translate);

    /// Held during each request, since declarations are not for several threads.
    std::mutex mutex;

private:
    struct Placeholder;

    plan::RelationPtr placeholder(plan::RelationPtr source);
    /// A source as a batch that can be analyzed. `open` are the tables whose columns are being worked out.
    plan::RelationPtr stand_in(const plan::RelationPtr& source, const pipeline::Definition& definition,
                               const std::set<Name>& open) const;
    Schema columns_of(const pipeline::Dataset& dataset, const pipeline::Definition& definition,
                      std::set<Name> open) const;

    pipeline::Declarations& declarations_;
    /// The sources of the flow that is being translated.
    std::set<plan::RelationPtr> held_;
};

}  // namespace lochan::connect
