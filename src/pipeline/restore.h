#pragma once

#include "pipeline/journal.h"

/// Taking tables back to earlier versions, as new commits.
namespace lochan::pipeline {

struct Restored {
    std::vector<Batch> batches;
    std::vector<Move> moves;
};

/// Commits on `staging`. A table that did not exist is emptied, and one that has since been dropped is passed over.
Restored stage_restores(const Home& home, const std::shared_ptr<StagingStorage>& staging,
                        const std::vector<TableVersion>& tables);

/// Makes everything in `state` that stands at `move.from` stand at `move.to`.
void move_marks(PipelineState& state, const Move& move);

}  // namespace lochan::pipeline
