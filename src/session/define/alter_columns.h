#pragma once

#include "plan/table_definition.h"
#include "session/execution.h"

namespace lochan::session {

/// Changes a table's columns, and whatever else in its metadata names them. The format has the last word on what it
/// can carry out.
class ColumnEditor {
public:
    ColumnEditor(Execution& execution, table::Metadata& metadata) : execution_(execution), metadata_(metadata) {}

    /// Each gives the field as it is afterwards.
    Field add(const plan::AddColumn& add);
    Field alter(const plan::AlterColumn& alter);
    void rename(const plan::RenameColumn& rename);
    void drop(const plan::DropColumn& drop);
    void replace_all(const plan::ReplaceColumns& replace);

private:
    /// Calls `edit` with the fields of the struct that `parent` names, through `element`, `key` and `value` too.
    void edit_fields(const Name& parent, const std::function<void(Schema&)>& edit);
    void require_unused(const Name& column, std::string_view action) const;

    Execution& execution_;
    table::Metadata& metadata_;
};

}  // namespace lochan::session
