#pragma once

#include <nlohmann/json_fwd.hpp>

#include "plan/relation.h"
#include "plan/resolved_plan.h"
#include "session/session.h"

namespace lochan::connect {

/// Cuts what a source holds now into batches. A batch is described by JSON, which the checkpoint keeps.
class BatchReader {
public:
    virtual ~BatchReader() = default;

    /// Moves past a batch, of this run or of an earlier one.
    virtual void advance(const nlohmann::json& batch) = 0;
    /// What follows the batches so far; null if nothing does. `whole` ignores limits on a batch's size.
    virtual nlohmann::json next(bool whole) = 0;
    /// The same rows each time, with the source's columns.
    virtual plan::RelationPtr rows(const nlohmann::json& batch) = 0;
};

/// The leaf of a streaming DataFrame. It has columns, so that plans over it resolve, but it cannot be scanned:
/// a stream puts each batch's rows in its place.
class StreamSource : public resolved::DataSource {
public:
    virtual std::unique_ptr<BatchReader> open() const = 0;
    std::string scan_sql(engine::Query& query, const resolved::ScanRequest& request) const final;
};

/// `readStream.load` and `readStream.table`.
plan::RelationPtr stream_of_path(session::Session& session, plan::Read read);
plan::RelationPtr stream_of_table(session::Session& session, const Name& name, const Options& options);

std::shared_ptr<const StreamSource> file_source(session::Session& session, plan::Read read);
std::shared_ptr<const StreamSource> table_source(session::Session& session, const Name& name, const Options& options);

bool is_streaming(const resolved::PlanPtr& plan);
/// Each once, in an order that depends only on the plan's shape. Refuses a plan that would keep state between batches.
std::vector<const StreamSource*> stateless_sources(const resolved::PlanPtr& plan);
/// The plan with these rows in place of its sources. A source that is not among them gives none.
plan::RelationPtr with_batches(session::Session& session, const resolved::PlanPtr& plan,
                               const std::map<const StreamSource*, plan::RelationPtr>& batches);

}  // namespace lochan::connect
