#include <algorithm>

#include "sql/grammar.h"
#include "sql/print.h"

namespace lochan::sql {

using namespace plan;

namespace {

constexpr size_t kMaxCubeElements = 12;

std::vector<Hint> hints(Cursor& in) {
    std::vector<Hint> found;
    while (in.accept("/*+")) {
        do {
            Hint hint{nullptr, in.identifier()};
            if (in.at("(")) hint.arguments = in.bracketed_list(expression);
            found.push_back(std::move(hint));
            in.accept(",");
            in.grow();
        } while (!in.accept("*/"));
    }
    return found;
}

Exprs select_items(Cursor& in) {
    Exprs items;
    do {
        if (!items.empty() && in.at("FROM") && in.at_name(1) && !in.at_any({"FROM", "AS"}, 1)) {
            fail_at(in.peek().span, "TRAILING_COMMA_IN_SELECT", "There is a comma before FROM. Remove it.");
        }
        items.push_back(named_expression(in));
    } while (in.accept(","));
    return items;
}

/// `()`, `(a, b)` or one expression.
Exprs grouping_set(Cursor& in) {
    if (in.accept("( )")) return {};
    const ExprPtr value = expression(in);
    const auto* row = value->as<Call>();
    return row != nullptr && row->is_row ? row_members(value) : Exprs{value};
}

/// The sets that a ROLLUP or CUBE stands for.
std::vector<Exprs> expand(const GroupingItem& item, Span span) {
    if (item.kind == GroupingItem::Kind::Sets) return item.elements;
    const bool is_cube = item.kind == GroupingItem::Kind::Cube;
    const size_t count = item.elements.size();
    if (is_cube && count > kMaxCubeElements) refuse(fmt("a CUBE of more than {} elements", kMaxCubeElements), span);
    std::vector<Exprs> sets(is_cube ? size_t{1} << count : count + 1);
    for (size_t set = 0; set < sets.size(); ++set) {
        for (size_t i = 0; i < count; ++i) {
            const bool included = is_cube ? ((set >> (count - 1 - i)) & 1) == 0 : i < count - set;
            if (included) sets[set].insert(sets[set].end(), item.elements[i].begin(), item.elements[i].end());
        }
    }
    return sets;
}

std::optional<GroupingItem> try_grouping_analytics(Cursor& in) {
    const Span span = in.peek().span;
    if (in.at_any({"ROLLUP (", "CUBE ("})) {
        const std::string& word = in.advance().key;
        GroupingItem item{word == "CUBE" ? GroupingItem::Kind::Cube : GroupingItem::Kind::Rollup,
                          in.bracketed_list(grouping_set)};
        if (std::ranges::any_of(item.elements, &Exprs::empty)) {
            fail_at(span, "PARSE_SYNTAX_ERROR", "{} cannot hold (); it gives the empty set by itself.", word);
        }
        return item;
    }
    if (!in.accept("GROUPING SETS")) return std::nullopt;
    const Cursor::Nested nested(in);
    GroupingItem item{GroupingItem::Kind::Sets};
    in.expect("(");
    do {
        const auto inner = try_grouping_analytics(in);
        for (Exprs& set : inner ? expand(*inner, span) : std::vector<Exprs>{grouping_set(in)})
            item.elements.push_back(std::move(set));
    } while (in.accept(","));
    in.expect(")");
    return item;
}

void add_distinct(Exprs& list, const ExprPtr& value) {
    const std::string text = describe(value);
    if (std::ranges::none_of(list, [&](const ExprPtr& other) { return describe(other) == text; }))
        list.push_back(value);
}

/// Whether DISTINCT or ALL comes next as such, and not as a column's name.
bool at_quantifier(const Cursor& in) {
    return in.at_any({"DISTINCT", "ALL"}) && !in.at_item_end(1) && !in.at_any({"FROM", "AS", ".", "="}, 1);
}

}  // namespace

Grouping grouping(Cursor& in, Exprs* named) {
    Grouping result;
    std::vector<Exprs> plain;
    do {
        if (auto item = try_grouping_analytics(in)) {
            for (const Exprs& element : named != nullptr ? item->elements : std::vector<Exprs>()) {
                for (const ExprPtr& value : element) add_distinct(*named, value);
            }
            result.items.push_back(std::move(*item));
            continue;
        }
        const ExprPtr value = named != nullptr ? named_expression(in) : expression(in);
        if (named != nullptr) named->push_back(value);
        plain.push_back({without_alias(value)});
        result.items.push_back({GroupingItem::Kind::Expression, {plain.back()}});
    } while (in.accept(","));

    if (plain.size() != result.items.size()) return result;
    if (const auto suffix = in.accept_any({"WITH ROLLUP", "WITH CUBE"}); !suffix.empty()) {
        result.items = {
            {suffix == "WITH CUBE" ? GroupingItem::Kind::Cube : GroupingItem::Kind::Rollup, std::move(plain)}};
    } else if (in.at("GROUPING SETS")) {
        for (const Exprs& element : plain) result.declared.push_back(element[0]);
        result.items = {*try_grouping_analytics(in)};
    }
    return result;
}

RelationPtr select_query(Cursor& in, RelationPtr from) {
    const uint32_t begin = in.offset();
    in.expect("SELECT");
    if (in.at("TRANSFORM (") && in.at_any({"USING", "ROW FORMAT", "RECORDWRITER"}, in.after_brackets(1))) {
        refuse("SELECT TRANSFORM with a script", in.peek().span);
    }
    std::vector<Hint> select_hints = hints(in);
    Select select;
    if (at_quantifier(in)) select.distinct = in.advance().key == "DISTINCT";
    select.items = select_items(in);
    const Span span = in.span_from(begin);

    if (!from) from = in.at("FROM") ? from_clause(in) : make_relation(OneRow{}, span);
    for (Hint& hint : select_hints) {
        hint.input = std::move(from);
        from = make_relation(std::move(hint), span);
    }
    select.input = lateral_views(in, std::move(from));
    if (in.accept("WHERE")) {
        const ExprPtr condition = expression(in);
        select.input = filter(select.input, condition, condition->span);
    }
    if (in.accept("GROUP BY")) select.grouping = grouping(in);
    if (in.accept("HAVING")) {
        select.having = expression(in);
        if (!select.grouping) select.grouping = Grouping();
    }
    const NamedWindows windows = window_clause(in);
    if (in.accept("QUALIFY")) select.qualify = expression(in);
    fill_windows(in, windows, begin);
    return make_relation(std::move(select), span);
}

}  // namespace lochan::sql
