#include <set>

#include "base/type_json.h"
#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

SourceExpr bracketed_source(Cursor& in) {
    in.expect("(");
    SourceExpr result = source_expression(in);
    in.expect(")");
    return result;
}

Identity identity(Cursor& in, bool allow_explicit) {
    const uint32_t begin = in.offset();
    std::optional<int64_t> start;
    std::optional<int64_t> step;
    if (in.accept("(")) {
        while (!in.accept(")")) {
            const auto option = in.expect_any({"START WITH", "INCREMENT BY"});
            auto& value = option == "START WITH" ? start : step;
            if (value)
                fail_at(in.span_from(begin), "IDENTITY_COLUMNS_DUPLICATED_SEQUENCE_GENERATOR_OPTION",
                        "{} is given twice.", option);
            value = in.integer();
        }
    }
    if (step == 0)
        fail_at(in.span_from(begin), "IDENTITY_COLUMNS_ILLEGAL_STEP", "An identity column cannot step by 0.");
    return {start.value_or(1), step.value_or(1), allow_explicit};
}

/// What follows GENERATED.
void generation(Cursor& in, ColumnDefinition& column) {
    const Span span = in.peek().span;
    const bool by_default = in.expect_any({"ALWAYS AS", "BY DEFAULT AS"}) != "ALWAYS AS";
    if (!by_default && !in.at("IDENTITY")) {
        column.generated = bracketed_source(in);
        return;
    }
    in.expect("IDENTITY");
    if (!column.field.type.is(TypeKind::Long) && !column.field.type.is(TypeKind::Int)) {
        fail_at(span, "IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE", "An identity column cannot be {}. Make it BIGINT.",
                column.field.type.to_sql());
    }
    column.identity = identity(in, by_default);
}

/// `column` is the one that the constraint is written on; empty for one on the table.
Constraint constraint(Cursor& in, const std::string& column) {
    Constraint result;
    if (in.accept("CONSTRAINT")) result.name = in.declared_name();
    if (in.at("EXPECT")) fail_outside_pipeline(in, "An expectation, as an item of its own among a table's columns,");
    const auto kind = in.expect_any({"CHECK", "PRIMARY KEY", "UNIQUE", column.empty() ? "FOREIGN KEY" : "REFERENCES"});
    if (kind == "CHECK") {
        result.check = bracketed_source(in);
    } else {
        using Kind = Constraint::Kind;
        result.kind = kind == "PRIMARY KEY" ? Kind::PrimaryKey : kind == "UNIQUE" ? Kind::Unique : Kind::ForeignKey;
        result.columns = column.empty() ? name_list(in) : std::vector{column};
    }
    if (result.kind == Constraint::Kind::ForeignKey) {
        if (column.empty()) in.expect("REFERENCES");
        result.parent_table = in.name();
        if (in.at("(")) result.parent_columns = name_list(in);
    }
    while (true) {
        const auto trait = in.accept_any({"ENFORCED", "NOT ENFORCED", "RELY", "NORELY"});
        if (trait.empty()) return result;
        if (trait.ends_with("ENFORCED")) result.enforced = trait == "ENFORCED";
    }
}

void table_elements(Cursor& in, TableDefinition& table) {
    in.expect("(");
    do {
        if (at_table_constraint(in)) {
            table.constraints.push_back(table_constraint(in));
        } else {
            table.columns.push_back(column_definition(in, in.declared_name(), table.constraints));
        }
    } while (in.accept(","));
    in.expect(")");
}

/// Transforms, or Hive's form, which declares the columns here.
void partitioning(Cursor& in, TableDefinition& table) {
    const uint32_t begin = in.offset();
    size_t declared = 0;
    in.expect("(");
    do {
        if (!in.at_name(1)) {
            table.partitioning.push_back(transform(in));
            continue;
        }
        const Span span = in.peek().span;
        table.columns.push_back({.field = field(in), .span = span});
        table.partitioning.push_back({"identity", {{table.columns.back().field.name}}, std::nullopt, span});
        ++declared;
    } while (in.accept(","));
    in.expect(")");
    if (declared != 0 && declared != table.partitioning.size()) {
        fail_at(in.span_from(begin), "PARSE_SYNTAX_ERROR",
                "PARTITIONED BY must give a type for every column or for none.");
    }
}

Bucketing bucketing(Cursor& in) {
    Bucketing result{name_list(in)};
    if (in.accept("SORTED BY")) {
        result.sorted_by = in.bracketed_list([](Cursor& in) {
            std::string name = in.declared_name();
            in.accept("ASC");
            return name;
        });
    }
    in.expect("INTO");
    result.count = in.small_integer();
    in.expect("BUCKETS");
    return result;
}

void table_clauses(Cursor& in, TableDefinition& table) {
    std::set<std::string_view> seen;
    while (true) {
        if (in.at_any({"ROW FORMAT", "STORED BY", "STORED AS INPUTFORMAT", "SKEWED BY"})) {
            refuse(fmt("Hive's {} {} clause", in.peek().key, in.peek(1).key), in.peek().span);
        }
        const auto clause =
            in.accept_any({"USING", "STORED AS", "OPTIONS", "PARTITIONED BY", "CLUSTER BY", "CLUSTERED BY", "LOCATION",
                           "COMMENT", "TBLPROPERTIES", "DEFAULT COLLATION"});
        if (clause.empty()) return;
        once(in, !seen.insert(clause).second, clause);
        if (clause == "USING" || clause == "STORED AS") table.format = join(in.name(), ".");
        if (clause == "OPTIONS") table.options = properties(in, true);
        if (clause == "PARTITIONED BY") partitioning(in, table);
        if (clause == "CLUSTER BY") table.clustering = clustering(in);
        if (clause == "CLUSTERED BY") table.bucketing = bucketing(in);
        if (clause == "LOCATION") table.location = in.string();
        if (clause == "COMMENT") table.comment = in.string();
        if (clause == "TBLPROPERTIES") table.properties = properties(in);
        if (clause == "DEFAULT COLLATION") default_collation(in);
    }
}

}  // namespace

std::optional<ColumnPosition> try_column_position(Cursor& in) {
    if (in.accept("FIRST")) return ColumnPosition();
    if (in.accept("AFTER")) return ColumnPosition{in.declared_name()};
    return std::nullopt;
}

ColumnDefinition column_definition(Cursor& in, std::string name, std::vector<Constraint>& constraints,
                                   std::optional<ColumnPosition>* position) {
    const uint32_t begin = in.offset();
    ColumnDefinition column{{std::move(name), data_type(in)}};
    std::set<std::string_view> seen;
    while (true) {
        if (position != nullptr && !*position) *position = try_column_position(in);
        if (in.at_any({"CONSTRAINT", "CHECK", "PRIMARY KEY", "UNIQUE", "REFERENCES"})) {
            constraints.push_back(constraint(in, column.field.name));
            continue;
        }
        const auto option = in.accept_any({"NOT NULL", "DEFAULT", "COMMENT", "GENERATED"});
        if (option.empty()) break;
        if (!seen.insert(option).second) {
            fail_at(in.span_from(begin), "CREATE_TABLE_COLUMN_DESCRIPTOR_DUPLICATE", "The column {} has {} twice.",
                    quote_name(column.field.name), option);
        }
        if (option == "NOT NULL") column.field.nullable = false;
        if (option == "DEFAULT") column.default_value = source_expression(in);
        if (option == "COMMENT") set_metadata_text(column.field, "comment", in.string());
        if (option == "GENERATED") generation(in, column);
    }
    column.span = in.span_from(begin);
    return column;
}

bool at_table_constraint(const Cursor& in) {
    return in.at_any({"CHECK (", "PRIMARY KEY", "UNIQUE (", "FOREIGN KEY"}) ||
           (in.at("CONSTRAINT") && in.at_any({"CHECK", "PRIMARY", "UNIQUE", "FOREIGN", "EXPECT"}, 2));
}

Constraint table_constraint(Cursor& in) { return constraint(in, ""); }

Transform transform(Cursor& in) {
    const uint32_t begin = in.offset();
    Transform result{"identity", {in.name()}};
    if (in.accept("(")) {
        result = {ascii_lower(result.columns[0].back())};
        do {
            if (in.at_name() || result.argument) {
                result.columns.push_back(in.name());
            } else {
                result.argument = in.integer();
            }
        } while (in.accept(","));
        in.expect(")");
    }
    result.span = in.span_from(begin);
    if (result.columns.empty())
        fail_at(result.span, "INVALID_SQL_SYNTAX.INVALID_COLUMN_REFERENCE", "The transform {} needs a column.",
                result.name);
    return result;
}

Clustering clustering(Cursor& in) {
    if (in.accept("AUTO")) return {.automatic = true};
    if (in.accept("NONE")) return {};
    return {in.bracketed_list(&Cursor::name)};
}

TableDefinition table_definition(Cursor& in) {
    const uint32_t begin = in.offset();
    TableDefinition table;
    const bool at_column = in.at_any({"FROM", "TABLE", "VALUES"}, 1) && in.at_name(2);
    if (in.at("(") && (at_column || !at_query(in, 1))) table_elements(in, table);
    table_clauses(in, table);
    if (table.clustering && (table.bucketing || !table.partitioning.empty())) {
        fail_at(in.span_from(begin),
                table.bucketing ? "SPECIFY_CLUSTER_BY_WITH_BUCKETING_IS_NOT_ALLOWED"
                                : "SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED",
                "A table with CLUSTER BY cannot also have {}. Keep one.",
                table.bucketing ? "buckets" : "PARTITIONED BY");
    }
    return table;
}

}  // namespace lochan::sql
