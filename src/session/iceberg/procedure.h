#pragma once

#include "iceberg/table.h"
#include "session/statements.h"

namespace lochan::session {

/// One CALL of an Iceberg procedure, with its arguments by name. An argument that is NULL counts as not given.
class ProcedureCall {
public:
    /// `parameters` are in order, and the first `required` must be given.
    ProcedureCall(Execution& execution, const plan::CallProcedure& call, const Schema& parameters, size_t required);

    Execution& execution() const { return execution_; }
    /// The argument `table`, in the procedure's catalog unless it names another.
    Name table_name() const;
    std::shared_ptr<iceberg::Table> table() const;

    const Value& value(const std::string& name) const { return values_.at(name); }
    std::optional<std::string> text(const std::string& name) const;
    std::optional<int64_t> number(const std::string& name) const;
    std::optional<int64_t> time_ms(const std::string& name) const;
    bool flag(const std::string& name) const;
    /// The argument `options`.
    Options options() const;
    /// Refuses these arguments, if given.
    void refuse_any(std::initializer_list<std::string> names) const;

private:
    Execution& execution_;
    Name name_;
    std::map<std::string, Value> values_;
};

// snapshot_procedures.cpp
Result rollback_to_snapshot(const ProcedureCall& call);
Result rollback_to_timestamp(const ProcedureCall& call);
Result set_current_snapshot(const ProcedureCall& call);
Result fast_forward(const ProcedureCall& call);
Result register_table(const ProcedureCall& call);
Result create_changelog_view(const ProcedureCall& call);

// file_procedures.cpp
Result expire_snapshots(const ProcedureCall& call);
Result remove_orphan_files(const ProcedureCall& call);
Result rewrite_data_files(const ProcedureCall& call);
Result rewrite_position_delete_files(const ProcedureCall& call);
Result rewrite_manifests(const ProcedureCall& call);

}  // namespace lochan::session
