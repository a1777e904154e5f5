#pragma once

#include "pipeline/workspace.h"

namespace lochan::pipeline {

/// One commit to one of a dataset's tables, on the run's staging storage.
class TableWriter {
public:
    enum class Mode : uint8_t {
        /// The rows stay. `metadata` is the table's own, perhaps extended.
        Keep,
        /// The rows go. The table keeps its definition if it has the columns of `metadata`.
        Overwrite,
        Redefine,
    };

    /// A missing table is created.
    TableWriter(Workspace& workspace, const Name& dataset, Role role, const std::string& format,
                table::Metadata metadata, Mode mode);

    /// By column name. The files are not part of the table until they are added.
    table::Files write(session::Execution& execution, const resolved::PlanPtr& rows);
    table::Transaction& transaction() { return *transaction_; }
    /// Whether rows that the table had are going.
    bool takes_rows_out() const;

    /// Makes no commit if nothing has changed.
    table::SnapshotPtr commit();

private:
    Workspace& workspace_;
    TableVersion table_;
    Name name_;
    std::string format_;
    Mode mode_;
    bool changes_metadata_ = false;
    bool had_rows_ = false;
    std::unique_ptr<table::Transaction> transaction_;
};

}  // namespace lochan::pipeline
