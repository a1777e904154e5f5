#include <map>

#include "sql/grammar.h"

namespace lochan::sql {

using namespace plan;

namespace {

/// Whether `word` stands directly inside the brackets of the call that comes next.
bool call_contains(const Cursor& in, std::string_view word) {
    const size_t end = in.after_brackets(1) - 1;
    for (size_t ahead = 2; ahead < end; ahead = in.after_brackets(ahead)) {
        if (in.at(word, ahead) && !in.at_item_end(ahead + 1) && !in.at_any({".", "DISTINCT"}, ahead - 1)) return true;
    }
    return false;
}

int comma_count(const Cursor& in) {
    int commas = 0;
    const size_t end = in.after_brackets(1) - 1;
    for (size_t ahead = 2; ahead < end; ahead = in.after_brackets(ahead)) commas += in.at(",", ahead);
    return commas;
}

ExprPtr nested_value(Cursor& in) {
    const Cursor::Nested nested(in);
    return value_expression(in);
}

// Each of these reads what is between the brackets.

Call extract_call(Cursor& in) {
    const Span span = in.peek().span;
    ExprPtr part = string_literal(in.at_string() ? in.string() : in.identifier(), span);
    in.expect("FROM");
    return {{"extract"}, {std::move(part), nested_value(in)}};
}

Call substring_call(Cursor& in) {
    Call result{{"substring"}, {nested_value(in)}};
    in.expect_any({"FROM", ","});
    result.arguments.push_back(nested_value(in));
    if (!in.accept_any({"FOR", ","}).empty()) result.arguments.push_back(nested_value(in));
    return result;
}

Call trim_call(Cursor& in) {
    const auto side = in.accept_any({"BOTH", "LEADING", "TRAILING"});
    Call result{{side == "LEADING" ? "ltrim" : side == "TRAILING" ? "rtrim" : "trim"}};
    if (!in.at("FROM")) result.arguments.push_back(nested_value(in));
    in.expect("FROM");
    result.arguments.push_back(nested_value(in));
    return result;
}

Call overlay_call(Cursor& in) {
    Call result{{"overlay"}, {nested_value(in)}};
    for (const auto* word : {"PLACING", "FROM"}) {
        in.expect(word);
        result.arguments.push_back(nested_value(in));
    }
    if (in.accept("FOR")) result.arguments.push_back(nested_value(in));
    return result;
}

Call position_call(Cursor& in) {
    ExprPtr part = nested_value(in);
    in.expect("IN");
    return {{"locate"}, {std::move(part), nested_value(in)}};
}

Call struct_call(Cursor& in) { return {{"struct"}, in.at(")") ? Exprs() : in.list(named_expression)}; }

/// Whether the call that comes next is one like `dateadd(DAY, 1, t)`, and not `dateadd(day, 1)` on a column.
bool at_unit_call(const Cursor& in) {
    if (!in.at_any({"TIMESTAMPADD", "DATEADD", "DATE_ADD", "TIMESTAMPDIFF", "DATEDIFF", "DATE_DIFF", "TIMEDIFF"}))
        return false;
    return comma_count(in) == 2 && in.at(",", 3) &&
           (in.peek(2).kind == TokenKind::String ||
            in.at_any({"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND",
                       "MILLISECOND", "MICROSECOND"},
                      2));
}

Call unit_call(Cursor& in, const std::string& function) {
    const Token& unit = in.advance();
    if (unit.kind == TokenKind::String) {
        fail_at(unit.span, "INVALID_PARAMETER_VALUE.DATETIME_UNIT", "Write the unit of {} without quotes, such as DAY.",
                ascii_lower(function));
    }
    in.expect(",");
    Call result{{function.ends_with("ADD") ? "timestampadd" : "timestampdiff"}, in.list(nested_value)};
    result.arguments.insert(result.arguments.begin(), string_literal(std::string(unit.text), unit.span));
    return result;
}

ExprPtr cast_call(Cursor& in) {
    const Token& keyword = in.advance();
    in.expect("(");
    Cast result{expression(in)};
    in.expect("AS");
    result.type = data_type(in);
    in.expect(")");
    if (keyword.key == "TRY_CAST") result.mode = Cast::Mode::Try;
    return make_expr(std::move(result), in.span_from(keyword.span.begin));
}

ExprPtr table_argument(Cursor& in) {
    const uint32_t begin = in.advance().span.begin;
    RelationPtr rows;
    if (!in.at("(")) {
        rows = table_name(in);
    } else if (at_query(in, 1)) {
        rows = bracketed_query(in);
    } else {
        in.expect("(");
        rows = table_name(in);
        in.expect(")");
    }
    if (in.at_any({"PARTITION BY", "DISTRIBUTE BY", "WITH SINGLE"}))
        refuse("partitioning a TABLE argument", in.peek().span);
    return make_expr(Subquery{Subquery::Kind::Table, std::move(rows)}, in.span_from(begin));
}

ExprPtr argument(Cursor& in) {
    const auto value = [&] {
        const bool is_table = in.at("TABLE (") || (in.at("TABLE") && in.at_name(1) && in.at_any({".", ",", ")"}, 2));
        return is_table ? table_argument(in) : expression(in);
    };
    if (!in.at_name() || !in.at("=>", 1)) return value();
    const uint32_t begin = in.offset();
    NamedArgument named{in.identifier()};
    in.expect("=>");
    named.value = value();
    return make_expr(std::move(named), in.span_from(begin));
}

FrameBound frame_bound(Cursor& in) {
    using Kind = FrameBound::Kind;
    if (in.accept("UNBOUNDED PRECEDING")) return {Kind::UnboundedPreceding};
    if (in.accept("UNBOUNDED FOLLOWING")) return {Kind::UnboundedFollowing};
    if (in.accept("CURRENT ROW")) return {Kind::CurrentRow};
    ExprPtr offset = expression(in);
    if (any_of(offset, [](const Expr& part) { return part.as<ColumnName>() != nullptr; })) {
        fail_at(offset->span, "PARSE_SYNTAX_ERROR", "The bound of a window frame must be a constant.");
    }
    return {in.expect_any({"PRECEDING", "FOLLOWING"}) == "PRECEDING" ? Kind::Preceding : Kind::Following,
            std::move(offset)};
}

Window window_definition(Cursor& in) {
    Window window;
    in.expect("(");
    if (!in.accept_any({"PARTITION BY", "DISTRIBUTE BY", "CLUSTER BY"}).empty())
        window.partition_by = in.list(expression);
    if (!in.accept_any({"ORDER BY", "SORT BY"}).empty()) window.order_by = in.list(sort_key);
    if (const auto unit = in.accept_any({"ROWS", "RANGE"}); !unit.empty()) {
        const bool has_end = in.accept("BETWEEN");
        window.frame = Frame{unit == "ROWS", frame_bound(in)};
        if (has_end) {
            in.expect("AND");
            window.frame->end = frame_bound(in);
        }
    }
    in.expect(")");
    return window;
}

/// `name` or `(name)`.
std::optional<std::string> try_window_name(Cursor& in) {
    if (in.at_name()) return in.declared_name();
    if (in.at("(") && in.at_name(1) && in.at(")", 2)) return name_list(in)[0];
    return std::nullopt;
}

void null_treatment(Cursor& in, Call& result) {
    if (const auto word = in.accept_any({"IGNORE NULLS", "RESPECT NULLS"}); !word.empty())
        result.ignore_nulls = word == "IGNORE NULLS";
}

bool is_count_of_rows(const Call& call) {
    if (call.distinct || call.arguments.size() != 1 || call.name.size() != 1) return false;
    const auto* all = call.arguments[0]->as<Star>();
    return all != nullptr && all->qualifier.empty() && all->except.empty() && equals_ignore_case(call.name[0], "count");
}

}  // namespace

ExprPtr try_special_call(Cursor& in) {
    if (in.peek().kind != TokenKind::Word || !in.at("(", 1)) return nullptr;
    if (in.at_any({"CAST", "TRY_CAST"})) return cast_call(in);
    const Token& keyword = in.peek();
    Call (*inside)(Cursor&) = nullptr;
    if (in.at("STRUCT")) inside = struct_call;
    if (in.at("EXTRACT") && call_contains(in, "FROM")) inside = extract_call;
    if (in.at_any({"SUBSTRING", "SUBSTR"}) && (call_contains(in, "FROM") || call_contains(in, "FOR"))) {
        inside = substring_call;
    }
    if (in.at("TRIM") && call_contains(in, "FROM")) inside = trim_call;
    if (in.at("OVERLAY") && call_contains(in, "PLACING")) inside = overlay_call;
    if (in.at("POSITION") && call_contains(in, "IN") && comma_count(in) == 0) inside = position_call;
    if (inside == nullptr && !at_unit_call(in)) return nullptr;
    in.advance();
    in.expect("(");
    Call result = inside != nullptr ? inside(in) : unit_call(in, keyword.key);
    in.expect(")");
    return make_expr(std::move(result), in.span_from(keyword.span.begin));
}

Exprs arguments(Cursor& in) { return in.accept("( )") ? Exprs() : in.bracketed_list(argument); }

ExprPtr function_call(Cursor& in, Name name, uint32_t begin) {
    Call result{std::move(name)};
    in.expect("(");
    if (!in.at_item_end(1) && !in.at(".", 1)) result.distinct = in.accept_any({"DISTINCT", "ALL"}) == "DISTINCT";
    if (!in.at(")")) result.arguments = in.list(argument);
    const std::string function = ascii_lower(result.name.back());
    const bool takes_nulls_inside = function == "first" || function == "last" || function == "any_value";
    if (takes_nulls_inside && in.accept("IGNORE NULLS")) result.ignore_nulls = true;
    in.expect(")");
    if (is_count_of_rows(result)) result.arguments = {int_literal(1, result.arguments[0]->span)};

    if (in.accept("WITHIN GROUP")) {
        in.expect("( ORDER BY");
        result.within_group = in.list(sort_key);
        in.expect(")");
    }
    if (in.accept("FILTER (")) {
        in.expect("WHERE");
        result.filter = expression(in);
        in.expect(")");
    }
    null_treatment(in, result);
    std::optional<std::string> window_name;
    if ((in.at("(", 1) || (in.at_name(1) && !in.at("FROM", 1))) && in.accept("OVER")) {
        window_name = try_window_name(in);
        result.window = window_name ? Window() : window_definition(in);
    }
    if (!window_name) return make_expr(std::move(result), in.span_from(begin));
    const auto unfinished = std::make_shared<Expr>(*make_expr(std::move(result), in.span_from(begin)));
    in.window_uses.push_back({std::move(*window_name), unfinished});
    return unfinished;
}

NamedWindows window_clause(Cursor& in) {
    const uint32_t begin = in.offset();
    if (!in.accept("WINDOW")) return {};
    NamedWindows windows;
    std::map<std::string, std::string> references;
    do {
        const Span span = in.peek().span;
        const std::string name = in.declared_name();
        if (!windows.by_name.emplace(name, Window()).second) {
            fail_at(span, "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION", "The window {} is defined twice.",
                    quote_name(name));
        }
        in.expect("AS");
        if (const auto other = try_window_name(in)) {
            references[name] = *other;
        } else {
            windows.by_name[name] = window_definition(in);
        }
    } while (in.accept(","));
    windows.span = in.span_from(begin);

    for (const auto& [name, other] : references) {
        const bool missing = !windows.by_name.contains(other);
        if (missing || references.contains(other)) {
            fail_at(windows.span,
                    missing ? "INVALID_SQL_SYNTAX.UNRESOLVED_WINDOW_REFERENCE"
                            : "INVALID_SQL_SYNTAX.INVALID_WINDOW_REFERENCE",
                    "The window {} refers to {}, which is not defined in brackets here.", quote_name(name),
                    quote_name(other));
        }
        windows.by_name[name] = windows.by_name[other];
    }
    return windows;
}

void fill_windows(Cursor& in, const NamedWindows& windows, uint32_t begin) {
    std::erase_if(in.window_uses, [&](const Cursor::WindowUse& use) {
        const uint32_t place = use.call->span.begin;
        // A use inside the clause itself stays unresolved: a window that held itself would make a cycle.
        const bool inside_clause = place >= windows.span.begin && place < windows.span.end;
        const auto found = windows.by_name.find(use.name);
        if (place < begin || inside_clause || found == windows.by_name.end()) return false;
        std::get<Call>(use.call->node).window = found->second;
        return true;
    });
}

}  // namespace lochan::sql
