#pragma once

#include "pipeline/executor.h"
#include "pipeline/inputs.h"
#include "pipeline/journal.h"

namespace lochan::pipeline {

/// What the steps of one run share.
struct Workspace {
    Workspace(session::Session& session, const Definition& given, Executor& chosen, const PipelineState& state)
        : home{session, given.spec.name},
          definition(given),
          executor(chosen),
          execution(session.state()),
          observer(execution, given.spec.folder) {
        for (const DatasetState& dataset : state.datasets) datasets[dataset.name] = dataset;
    }

    Home home;
    const Definition& definition;
    Executor& executor;
    /// One for the whole run, which therefore sees one version of each outside table, and one time.
    session::Execution execution;
    Observer observer;
    /// As the run has brought them so far.
    std::map<Name, DatasetState> datasets;
    int64_t run = 0;

    /// While the run is planned: the columns of the tables that it will write, which queries then see without rows.
    std::map<Name, Schema> planned;
    /// What the session stands on; null if nothing may be written.
    StagingStorage* staging = nullptr;
    std::vector<Batch> batches;

    /// An execution that shares the run's, with a query's own settings.
    session::Execution execution_for(const Query& query);
    /// Null if there is none.
    table::SnapshotPtr snapshot_of(const Name& dataset, Role role);
    /// Moves what has been held back since the last call to a batch.
    void close_batch(TableVersion table, bool is_commit);
    /// Makes the dataset's schema if it is missing.
    void make_schema(const Name& dataset);
};

}  // namespace lochan::pipeline
