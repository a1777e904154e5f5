#include "connect/views.h"

#include "connect/frames.h"
#include "plan/resolved_plan.h"
#include "session/show.h"

namespace lochan::connect {
namespace {

using plan::RelationPtr;

constexpr int64_t kMaxTransposedRows = 500;

session::ShowOptions show_options(const session::Session& session, const Message& message) {
    return {.max_rows = static_cast<size_t>(std::max<int64_t>(message.integer("num_rows"), 0)),
            .truncate = static_cast<int>(message.integer("truncate")),
            .time_zone = session.time_zone()};
}

/// One row more than is shown, to learn whether there are more.
session::Result rows_to_show(Translator& translator, const Message& message, size_t shown) {
    return translator.session().query(*limit(translator.input(message), static_cast<int64_t>(shown) + 1));
}

std::string escape_html(std::string_view text) {
    return replace_all(replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;"), "\"",
                       "&quot;");
}

}  // namespace

RelationPtr text_table(Translator& translator, const Message& message) {
    session::ShowOptions options = show_options(translator.session(), message);
    options.vertical = message.flag("vertical");
    const session::Result result = rows_to_show(translator, message, options.max_rows);
    return local_rows({{"show_string", TypeKind::String}}, {{session::show(result.schema, *result.rows, options)}});
}

RelationPtr html_table(Translator& translator, const Message& message) {
    const session::ShowOptions options = show_options(translator.session(), message);
    const session::Result result = rows_to_show(translator, message, options.max_rows);
    const session::ShownRows shown = session::shown_rows(result.schema, *result.rows, options);
    std::string html = "<table border='1'>\n";
    std::string_view tag = "th";
    for (const auto& row : shown.cells) {
        html += fmt("<tr>{}</tr>\n",
                    join(row, "", [&](const auto& cell) { return fmt("<{0}>{1}</{0}>", tag, escape_html(cell)); }));
        tag = "td";
    }
    html += "</table>\n";
    if (shown.has_more)
        html += fmt("only showing top {} {}\n", options.max_rows, options.max_rows == 1 ? "row" : "rows");
    return local_rows({{"html_string", TypeKind::String}}, {{std::move(html)}});
}

RelationPtr transpose(Translator& translator, const Message& message) {
    session::Session& session = translator.session();
    const RelationPtr input = translator.input(message);
    plan::Exprs items = translator.expressions(message, "index_columns");
    if (items.size() > 1) fail("TRANSPOSE_INVALID_INDEX_COLUMN", "`transpose` takes one index column.");
    items.push_back(plan::star());
    const RelationPtr indexed = plan::select(input, items);
    const resolved::Attributes columns = session.analyze(*indexed)->output;
    if (columns.at(0).field.type.is_nested()) fail("TRANSPOSE_INVALID_INDEX_COLUMN", "The index must not be nested.");

    plan::Exprs values;
    std::vector<Row> rows;
    for (size_t i = 1; i < columns.size(); ++i) {
        if (columns[i].id == columns[0].id) continue;
        values.push_back(position(i));
        rows.push_back({columns[i].field.name});
    }
    // The array gives the values their common type.
    const RelationPtr keyed =
        plan::filter(by_position(indexed, columns.size()), plan::call("isnotnull", {position(0)}));
    const RelationPtr lists = plan::select(plan::make_relation(plan::Sort{keyed, {{position(0)}}}),
                                           {plan::cast(position(0), TypeKind::String), plan::call("array", values)});
    const session::Result result = session.query(*limit(lists, kMaxTransposedRows + 1));
    Schema schema{{"key", TypeKind::String, false}};
    for (const Row& list : engine::collect_rows(*result.rows)) {
        schema.push_back({list[0].as_string(), result.schema[1].type.element()});
        for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(list[1].items()[i]);
    }
    if (std::cmp_greater(schema.size() - 1, kMaxTransposedRows)) {
        fail("TRANSPOSE_EXCEED_ROW_LIMIT", "`transpose` takes at most {} rows. Filter them first.", kMaxTransposedRows);
    }
    return local_rows(std::move(schema), std::move(rows));
}

}  // namespace lochan::connect
