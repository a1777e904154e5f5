#include "pipeline/table_writer.h"

#include "session/results.h"
#include "session/write/destination.h"
#include "session/write/new_table.h"

namespace lochan::pipeline {

TableWriter::TableWriter(Workspace& workspace, const Name& dataset, Role role, const std::string& format,
                         table::Metadata metadata, Mode mode)
    : workspace_(workspace),
      table_{dataset, role},
      name_(workspace.home.table_name(dataset, role)),
      format_(format),
      mode_(mode) {
    const auto table = workspace.observer.table(name_);
    if (!table) {
        workspace.make_schema(dataset);
        const auto place = session::place_new_table(workspace.execution, name_, plan::CreateMode::Create, format, {});
        transaction_ = session::begin_new_table(workspace.execution, *place, std::move(metadata));
        changes_metadata_ = true;
        return;
    }
    table_.mark = mark_of(table->snapshot);
    format_ = table->snapshot->format();
    had_rows_ = !table->snapshot->all_files().empty();
    transaction_ = table->table->begin(table->snapshot);
    const table::Metadata& old = table->snapshot->metadata();
    const bool has_same_columns = session::same_columns(old.schema, metadata.schema);
    if (mode == Mode::Keep) {
        changes_metadata_ = !has_same_columns || old.comment != metadata.comment ||
                            old.properties != metadata.properties || old.clustering != metadata.clustering;
        if (changes_metadata_) transaction_->set_metadata(std::move(metadata));
    } else if (mode == Mode::Overwrite && has_same_columns) {
        transaction_->remove(transaction_->read_files({}));
    } else {
        transaction_->replace(std::move(metadata));
        changes_metadata_ = true;
    }
}

table::Files TableWriter::write(session::Execution& execution, const resolved::PlanPtr& rows) {
    session::Destination destination(execution, name_, format_, transaction_->metadata());
    destination.fill_missing_fields();
    try {
        table::Files files = workspace_.executor.write(
            execution, destination.checked(destination.complete(rows, session::Matching::ByName)), *transaction_);
        destination.record_identities(*transaction_);
        return files;
    } catch (const Error& error) {
        destination.rethrow(error, true);
    }
}

bool TableWriter::takes_rows_out() const {
    return had_rows_ && (mode_ != Mode::Keep || transaction_->totals().removed_files != 0);
}

table::SnapshotPtr TableWriter::commit() {
    const table::Totals totals = transaction_->totals();
    if (!changes_metadata_ && totals.added_files == 0 && totals.removed_files == 0) return transaction_->base();
    table::Operation operation{.name = transaction_->base() ? "WRITE" : "CREATE TABLE AS SELECT",
                               .metrics = {{"numFiles", totals.added_files},
                                           {"numOutputRows", totals.added_rows},
                                           {"numOutputBytes", totals.added_bytes}},
                               .user_metadata = session::json_object(
                                   {{"pipeline", workspace_.home.pipeline}, {"run", std::to_string(workspace_.run)}})};
    if (transaction_->base()) {
        operation.parameters = {{"mode", mode_ != Mode::Keep || takes_rows_out() ? "Overwrite" : "Append"},
                                {"partitionBy", "[]"}};
    }
    workspace_.close_batch({table_.dataset}, false);
    table::SnapshotPtr committed = workspace_.execution.commit(*transaction_, std::move(operation));
    // It removes the files that it wrote and did not add.
    transaction_.reset();
    workspace_.close_batch(table_, true);
    return committed;
}

}  // namespace lochan::pipeline
