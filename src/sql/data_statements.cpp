#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

Target target_table(Cursor& in) {
    const uint32_t begin = in.offset();
    Target target{in.name()};
    target.span = in.span_from(begin);
    target.options = relation_options(in);
    return target;
}

Target aliased_target(Cursor& in) {
    Target target = target_table(in);
    target.alias = table_alias(in);
    if (!target.alias.empty() && in.at("(")) {
        fail_at(in.peek().span, "COLUMN_ALIASES_NOT_ALLOWED",
                "The table to change cannot have its columns renamed by an alias.");
    }
    if (target.options.empty()) target.options = relation_options(in);
    return target;
}

/// Reads one of the statements that may have a WITH before it, and puts every query inside within that.
class ChangeParser {
public:
    ChangeParser(Cursor& in, With tables, uint32_t begin) : in_(in), tables_(std::move(tables)), begin_(begin) {}

    StatementPtr parse() {
        if (in_.at("INSERT")) return insert(nullptr);
        if (in_.accept("UPDATE")) return update();
        if (in_.accept("DELETE")) return delete_rows();
        if (in_.accept("MERGE")) return merge();
        const RelationPtr from = in_.at("FROM") ? from_clause(in_) : nullptr;
        if (!from || !in_.at("INSERT")) return finish(Query{within(tables_, query_body(in_, from))});
        MultiInsert all;
        while (in_.at("INSERT")) all.inserts.push_back(insert(from));
        return all.inserts.size() == 1 ? all.inserts[0] : finish(std::move(all));
    }

private:
    template <class Node>
    StatementPtr finish(Node node) {
        return make_statement(std::move(node), in_.span_from(begin_));
    }

    ExprPtr scoped_expression() {
        ExprPtr value = expression(in_);
        if (tables_.tables.empty()) return value;
        return rewrite_subqueries(value, [&](const RelationPtr& rows) { return within(tables_, rows); });
    }

    RelationPtr inserted_rows(const RelationPtr& from) {
        const uint32_t begin = in_.offset();
        return within(tables_, from ? query_organization(in_, select_query(in_, from), begin) : query(in_));
    }

    StatementPtr insert_directory(const RelationPtr& from) {
        InsertDirectory result;
        if (in_.at_string()) result.path = in_.string();
        if (!in_.at_any({"USING", "STORED AS"})) refuse("INSERT OVERWRITE DIRECTORY without USING", in_.peek().span);
        in_.expect_any({"USING", "STORED AS"});
        result.format = join(in_.name(), ".");
        if (in_.accept("OPTIONS")) result.options = options(in_);
        if (result.path.empty() != result.options.contains("path")) {
            fail_at(in_.span_from(begin_), "PARSE_SYNTAX_ERROR",
                    "Give the directory once: after DIRECTORY, or as the option path.");
        }
        if (const auto path = result.options.extract("path")) result.path = path.mapped();
        result.query = inserted_rows(from);
        return finish(std::move(result));
    }

    /// `(a, b)` in `INSERT INTO t (a, b) ...`, as against a query in brackets.
    bool at_column_list() const {
        return in_.at("(") && in_.at_name(1) && (in_.at("IDENTIFIER", 1) || in_.at_any({",", ")", "-"}, 2));
    }

    /// The condition of REPLACE WHERE or REPLACE ON.
    SourceExpr replace_condition() {
        const uint32_t begin = in_.offset();
        ExprPtr condition = scoped_expression();
        return {std::move(condition), in_.text_from(begin)};
    }

    StatementPtr insert(const RelationPtr& from) {
        in_.expect("INSERT");
        Insert result;
        result.schema_evolution = in_.accept("WITH SCHEMA EVOLUTION");
        result.overwrite = in_.expect_any({"INTO", "OVERWRITE"}) == "OVERWRITE";
        if (result.overwrite && !in_.accept_any({"LOCAL DIRECTORY", "DIRECTORY"}).empty())
            return insert_directory(from);
        if (in_.at_name(1) && !in_.at_any({"VALUES", "SELECT"}, 1)) in_.accept("TABLE");
        result.target = target_table(in_);
        if (in_.at("AS") || (in_.at_name() && in_.at_any({"REPLACE ON", "REPLACE USING"}, 1)))
            result.target.alias = table_alias(in_);
        result.partition = partition_spec(in_);
        result.if_partition_not_exists = result.overwrite && if_not_exists(in_);
        result.by_name = in_.accept("BY NAME");
        if (!result.by_name && at_column_list()) result.columns = name_list(in_);
        if (!result.overwrite && in_.accept("REPLACE")) {
            const auto form = in_.expect_any({"WHERE", "USING", "ON"});
            if (form == "WHERE") result.replace_where = replace_condition();
            if (form == "USING") result.replace_using = name_list(in_);
            if (form == "ON") result.replace_on = replace_condition();
        }
        result.query = inserted_rows(from);
        if (result.replace_on && in_.accept("AS")) result.query = plan::aliased(result.query, in_.identifier());
        return finish(std::move(result));
    }

    Assignment assignment() {
        const uint32_t begin = in_.offset();
        Assignment result{in_.name()};
        in_.expect_any({"=", "=="});
        result.value = scoped_expression();
        result.span = in_.span_from(begin);
        return result;
    }

    std::vector<Assignment> assignments() {
        return in_.list([this](Cursor&) { return assignment(); });
    }

    StatementPtr update() {
        Update result{aliased_target(in_)};
        in_.expect("SET");
        result.assignments = assignments();
        if (in_.accept("WHERE")) result.condition = scoped_expression();
        return finish(std::move(result));
    }

    StatementPtr delete_rows() {
        in_.expect("FROM");
        Delete result{aliased_target(in_)};
        if (in_.accept("WHERE")) result.condition = scoped_expression();
        return finish(std::move(result));
    }

    std::vector<Assignment> inserted_values() {
        const uint32_t begin = in_.offset();
        const std::vector<Name> columns = in_.bracketed_list(&Cursor::name);
        in_.expect("VALUES");
        const Exprs values = in_.bracketed_list([this](Cursor&) { return scoped_expression(); });
        if (columns.size() != values.size()) {
            fail_at(in_.span_from(begin), "MERGE_INSERT_VALUE_COUNT_MISMATCH",
                    "INSERT names {} columns but gives {} values.", columns.size(), values.size());
        }
        std::vector<Assignment> result;
        for (size_t i = 0; i < columns.size(); ++i) result.push_back({columns[i], values[i], values[i]->span});
        return result;
    }

    /// What follows WHEN [NOT] MATCHED [BY ...].
    MergeAction merge_action(bool inserts, bool allows_star, uint32_t begin) {
        MergeAction action{MergeAction::Kind::Insert};
        if (in_.accept("AND")) action.condition = scoped_expression();
        in_.expect("THEN");
        if (inserts) {
            in_.expect("INSERT");
        } else {
            action.kind = in_.expect_any({"UPDATE SET", "DELETE"}) == "DELETE" ? MergeAction::Kind::Delete
                                                                               : MergeAction::Kind::Update;
        }
        if (action.kind != MergeAction::Kind::Delete) {
            action.star = allows_star && in_.accept("*");
            if (action.star && in_.at("EXCEPT")) refuse("* EXCEPT in MERGE", in_.peek().span);
            if (!action.star) action.assignments = inserts ? inserted_values() : assignments();
        }
        action.span = in_.span_from(begin);
        return action;
    }

    void merge_clauses(std::vector<MergeAction>& actions, Cursor::Phrases openings, std::string_view kind) {
        const bool by_source = kind == "NOT_MATCHED_BY_SOURCE";
        while (by_source || !in_.at("WHEN NOT MATCHED BY SOURCE")) {
            const uint32_t begin = in_.offset();
            if (in_.accept_any(openings).empty()) return;
            if (!actions.empty() && !actions.back().condition) {
                fail_at(actions.back().span, fmt("NON_LAST_{}_CLAUSE_OMIT_CONDITION", kind),
                        "Only the last WHEN clause of its kind may go without a condition. Add AND, or move it last.");
            }
            actions.push_back(merge_action(kind == "NOT_MATCHED_BY_TARGET", !by_source, begin));
        }
    }

    StatementPtr merge() {
        Merge result;
        result.schema_evolution = in_.accept("WITH SCHEMA EVOLUTION");
        in_.expect("INTO");
        result.target = aliased_target(in_);
        in_.expect("USING");
        result.source = within(tables_, relation_primary(in_));
        in_.expect("ON");
        result.condition = scoped_expression();
        if (in_.at_end()) fail_at(in_.span_from(begin_), "MERGE_WITHOUT_WHEN", "MERGE needs at least one WHEN clause.");
        merge_clauses(result.matched, {"WHEN MATCHED"}, "MATCHED");
        merge_clauses(result.not_matched, {"WHEN NOT MATCHED BY TARGET", "WHEN NOT MATCHED"}, "NOT_MATCHED_BY_TARGET");
        merge_clauses(result.not_matched_by_source, {"WHEN NOT MATCHED BY SOURCE"}, "NOT_MATCHED_BY_SOURCE");
        if (!in_.at_end()) in_.expected("WHEN clauses in the order MATCHED, NOT MATCHED, NOT MATCHED BY SOURCE");
        return finish(std::move(result));
    }

    Cursor& in_;
    With tables_;
    uint32_t begin_;
};

CopyInto copy_into(Cursor& in) {
    CopyInto copy{in.name()};
    copy.by_position = in.accept("BY POSITION");
    if (!copy.by_position && in.at("(")) copy.columns = name_list(in);
    in.expect("FROM");
    if (in.accept("( SELECT")) {
        copy.items = in.list(named_expression);
        in.expect("FROM");
    }
    copy.source = in.string();
    if (in.at("WITH")) refuse("credentials in COPY INTO", in.peek().span);
    if (!copy.items.empty()) in.expect(")");
    in.expect("FILEFORMAT =");
    copy.format = in.at_string() ? in.string() : in.identifier();
    if (in.accept("VALIDATE")) {
        copy.validate_rows = -1;
        if (!in.accept("ALL") && in.at("ROWS", 1)) {
            copy.validate_rows = in.small_integer();
            in.expect("ROWS");
        }
    }
    if (in.accept("FILES =")) {
        copy.files = in.bracketed_list(&Cursor::string);
    } else if (in.accept("PATTERN =")) {
        copy.pattern = in.string();
    }
    if (in.accept("FORMAT_OPTIONS")) copy.format_options = options(in);
    if (in.accept("COPY_OPTIONS")) copy.copy_options = options(in);
    return copy;
}

}  // namespace

StatementPtr try_data_statement(Cursor& in) {
    const uint32_t begin = in.offset();
    if (in.accept("TRUNCATE")) {
        in.expect("TABLE");
        return finish(in, Truncate{in.name(), partition_spec(in)}, begin);
    }
    if (in.accept("COPY INTO")) return finish(in, copy_into(in), begin);
    if (!in.at_any({"WITH", "SELECT", "VALUES", "TABLE", "FROM", "(", "INSERT", "UPDATE", "DELETE", "MERGE"}))
        return nullptr;
    return ChangeParser(in, in.at("WITH") ? common_tables(in) : With(), begin).parse();
}

}  // namespace lochan::sql
