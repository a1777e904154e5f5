#include "session/define/alter_columns.h"

#include <algorithm>

#include "base/type_json.h"
#include "session/define/columns.h"
#include "sql/parser.h"

namespace lochan::session {
namespace {

Name parent_of(const Name& column) { return {column.begin(), column.end() - 1}; }

bool name_starts_with(const Name& name, const Name& prefix) {
    return name.size() >= prefix.size() &&
           std::ranges::equal(std::span(name).first(prefix.size()), prefix, equals_ignore_case);
}

void edit_inside(Schema& fields, std::span<const std::string> path, const std::function<void(Schema&)>& edit) {
    if (path.empty()) return edit(fields);
    Field& field = fields[require_path(fields, {path.front()}).front()];
    if (!field.type.is_nested()) {
        fail("INVALID_FIELD_NAME", "{} is {}, which has no fields.", quote_name(field.name), field.type.to_sql());
    }
    Schema children = field.type.children();
    edit_inside(children, path.subspan(1), edit);
    if (!field.type.is(TypeKind::Struct) && path.size() == 1 &&
        !std::ranges::equal(children, field.type.children(), {}, &Field::name, &Field::name)) {
        fail("INVALID_FIELD_NAME", "{} is {}. Reach its structs through element, key or value.", quote_name(field.name),
             field.type.to_sql());
    }
    field.type = Type::nested(field.type.kind(), std::move(children));
}

void insert_at(Schema& fields, Field field, const plan::ColumnPosition& position) {
    const auto after = position.after.empty() ? std::nullopt : find_field(fields, position.after);
    if (!position.after.empty() && !after) {
        fail("FIELD_NOT_FOUND", "There is no column {} to put {} after.", quote_name(position.after),
             quote_name(field.name));
    }
    fields.insert(fields.begin() + static_cast<ptrdiff_t>(after ? *after + 1 : 0), std::move(field));
}

void require_free(const Schema& fields, const std::string& name) {
    if (find_field(fields, name)) fail("FIELD_ALREADY_EXISTS", "There is a column {} already.", quote_name(name));
}

/// `wanted`, with the identity that its parts have in `old`.
Type with_identity(const Type& wanted, const Type& old) {
    if (!wanted.is_nested() || wanted.kind() != old.kind()) return wanted;
    Schema children = wanted.children();
    for (Field& child : children) {
        if (const auto found = find_field(old.children(), child.name)) {
            Field kept = old.children()[*found];
            kept.type = with_identity(child.type, kept.type);
            child = std::move(kept);
        }
    }
    return Type::nested(wanted.kind(), std::move(children));
}

}  // namespace

void ColumnEditor::edit_fields(const Name& parent, const std::function<void(Schema&)>& edit) {
    edit_inside(metadata_.schema, parent, edit);
}

void ColumnEditor::require_unused(const Name& column, std::string_view action) const {
    const auto uses_it = [&](const std::string& text) {
        return plan::any_of(sql::parse_expression(text, execution_.parse_options()), [&](const plan::Expr& part) {
            const auto* used = part.as<plan::ColumnName>();
            return used != nullptr && (name_starts_with(used->parts, column) || name_starts_with(column, used->parts));
        });
    };
    for (const auto& [name, text] : metadata_.constraints) {
        if (uses_it(text)) {
            fail("DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE",
                 "{} cannot be {}: the constraint {} ({}) uses it. Drop that first.", quote_name(column), action, name,
                 text);
        }
    }
    for (const Field& field : metadata_.schema) {
        if (const auto text = table::generation_expression(field); text && uses_it(*text)) {
            fail("DELTA_GENERATED_COLUMNS_DEPENDENT_COLUMN_CHANGE", "{} cannot be {}: {} is generated from it.",
                 quote_name(column), action, quote_name(field.name));
        }
    }
}

Field ColumnEditor::add(const plan::AddColumn& add) {
    const plan::ColumnDefinition& column = add.column;
    if (column.generated || column.identity) refuse("adding a generated or identity column to a table", column.span);
    if (column.default_value) {
        fail_at(column.span, "WRONG_COLUMN_DEFAULTS_FOR_DELTA_ALTER_TABLE_ADD_COLUMN_NOT_SUPPORTED",
                "The rows that exist would not get this default. Add the column, then ALTER COLUMN ... SET DEFAULT.");
    }
    if (!column.field.nullable) {
        fail_at(column.span, "DELTA_OPERATION_NOT_ALLOWED",
                "A new column is NULL in the rows that exist, so it cannot be NOT NULL.");
    }
    require_distinct_names({column.field});
    edit_fields(add.parent, [&](Schema& fields) {
        require_free(fields, column.field.name);
        if (add.position) return insert_at(fields, column.field, *add.position);
        fields.push_back(column.field);
    });
    return column.field;
}

Field ColumnEditor::alter(const plan::AlterColumn& alter) {
    Field result;
    edit_fields(parent_of(alter.column), [&](Schema& fields) {
        const size_t index = require_path(fields, {alter.column.back()}).front();
        Field& field = fields[index];
        if (alter.type && *alter.type != field.type) {
            require_unused(alter.column, "given another type");
            field.type = with_identity(*alter.type, field.type);
        }
        if (alter.nullable == false && field.nullable) {
            fail("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                 "{} may hold NULLs, and cannot become NOT NULL. Add the constraint CHECK ({} IS NOT NULL) instead.",
                 quote_name(alter.column), join(alter.column, ".", quote_name_if_needed));
        }
        field.nullable = alter.nullable.value_or(field.nullable);
        if (alter.comment) set_metadata_text(field, "comment", *alter.comment);
        if (alter.set_default) table::set_default_expression(field, alter.set_default.text);
        if (alter.drop_default) table::set_default_expression(field, std::nullopt);
        result = field;
        if (alter.position && !equals_ignore_case(alter.position->after, field.name)) {
            fields.erase(fields.begin() + static_cast<ptrdiff_t>(index));
            insert_at(fields, result, *alter.position);
        }
    });
    return result;
}

void ColumnEditor::rename(const plan::RenameColumn& rename) {
    edit_fields(parent_of(rename.column), [&](Schema& fields) {
        Field& field = fields[require_path(fields, {rename.column.back()}).front()];
        if (!equals_ignore_case(field.name, rename.new_name)) require_free(fields, rename.new_name);
        require_unused(rename.column, "renamed");
        field.name = rename.new_name;
    });
    const auto follow = [&](Name& name) {
        if (name_starts_with(name, rename.column)) name[rename.column.size() - 1] = rename.new_name;
    };
    for (table::PartitionField& field : metadata_.partitioning) follow(field.source);
    for (table::SortField& field : metadata_.sort_order) follow(field.key.source);
    for (Name& column : metadata_.clustering) follow(column);
}

void ColumnEditor::drop(const plan::DropColumn& drop) {
    edit_fields(parent_of(drop.column), [&](Schema& fields) {
        if (drop.if_exists && !find_field(fields, drop.column.back())) return;
        const size_t index = require_path(fields, {drop.column.back()}).front();
        require_unused(drop.column, "dropped");
        if (fields.size() == 1)
            fail("DELTA_DROP_COLUMN_ON_SINGLE_FIELD_SCHEMA", "{} is the last column there, and must stay.",
                 quote_name(drop.column));
        fields.erase(fields.begin() + static_cast<ptrdiff_t>(index));
    });
    const auto is_dropped = [&](const Name& name) { return name_starts_with(name, drop.column); };
    if (std::ranges::any_of(metadata_.partitioning, is_dropped, &table::PartitionField::source)) {
        fail("DELTA_UNSUPPORTED_DROP_PARTITION_COLUMN", "The table is partitioned by {}, which must stay.",
             quote_name(drop.column));
    }
    if (std::ranges::any_of(metadata_.clustering, is_dropped)) {
        fail("DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN", "The table is clustered by {}. Change CLUSTER BY first.",
             quote_name(drop.column));
    }
}

void ColumnEditor::replace_all(const plan::ReplaceColumns& replace) {
    Schema fields;
    for (const plan::ColumnDefinition& column : replace.columns) fields.push_back(to_field(column));
    require_distinct_names(fields);
    for (const Field& old : metadata_.schema) {
        const auto found = find_field(fields, old.name);
        if (!found) {
            require_unused({old.name}, "dropped");
            continue;
        }
        Field kept = old;
        kept.type = with_identity(fields[*found].type, old.type);
        for (const auto& [key, value] : fields[*found].metadata) kept.metadata[key] = value;
        fields[*found] = std::move(kept);
    }
    metadata_.schema = std::move(fields);
}

}  // namespace lochan::session
