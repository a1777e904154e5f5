#include "functions/cast.h"
#include "functions/extract.h"
#include "functions/families.h"
#include "functions/families/arguments.h"
#include "functions/families/lists.h"

namespace lochan::functions {
namespace {

using Names = std::vector<std::string>;

/// The argument as an array: itself, or a map's entries.
ExprPtr exploded_items(const Call& call) {
    if (call.type(0).is(TypeKind::Map)) return entries_of(call[0]);
    if (!call.type(0).is(TypeKind::Array)) call.unexpected_type(0, "(ARRAY or MAP)");
    return call[0];
}

ExprPtr bind_explode(Call& call) {
    ExprPtr items = exploded_items(call);
    if (call.type(0).is(TypeKind::Map)) return items;
    return transform_elements(items, [](const ExprPtr& element) { return make_struct(Names{"col"}, {element}); });
}

ExprPtr bind_posexplode(Call& call) {
    return transform_indexed(exploded_items(call), [&](const ExprPtr& item, const ExprPtr& index) {
        if (call.type(0).is(TypeKind::Array)) return make_struct(Names{"pos", "col"}, {index, item});
        return make_struct(Names{"pos", "key", "value"}, {index, get_field(item, 0), get_field(item, 1)});
    });
}

ExprPtr bind_inline(Call& call) {
    const Type& type = call.type(0);
    if (!type.is(TypeKind::Array) || !type.element().is(TypeKind::Struct)) call.unexpected_type(0, "ARRAY<STRUCT>");
    if (!type.contains_null()) return call[0];
    // A NULL struct is a row of NULLs.
    return transform_elements(call[0], [&](const ExprPtr& row) {
        Names names;
        Exprs fields;
        for (const Field& field : row->type.children()) {
            fields.push_back(get_field(row, names.size()));
            names.push_back(field.name);
        }
        return make_struct(names, std::move(fields));
    });
}

ExprPtr bind_stack(Call& call) {
    if (!call.type(0).is(TypeKind::Int)) call.unexpected_type(0, "INT");
    const Value count = call.constant(0);
    if (count.is_null() || count.as_int() < 1)
        call.mismatch("VALUE_OUT_OF_RANGE", "the number of rows must be positive");
    const auto height = static_cast<size_t>(count.as_int());
    const size_t width = (call.size() - 1 + height - 1) / height;

    Names names;
    std::vector<Type> types(width);
    for (size_t column = 0; column < width; ++column) {
        names.push_back(fmt("col{}", column));
        for (size_t i = 1 + column; i < call.size(); i += width) {
            if (types[column].is(TypeKind::Null)) types[column] = call.type(i);
            if (call.type(i).is(TypeKind::Null) || call.type(i) == types[column]) continue;
            call.mismatch("STACK_COLUMN_DIFF_TYPES", fmt("column {} holds both \"{}\" and \"{}\"", column,
                                                         types[column].to_sql(), call.type(i).to_sql()));
        }
    }
    Exprs rows;
    for (size_t next = 1; rows.size() < height;) {
        Exprs cells;
        for (const Type& type : types) {
            cells.push_back(
                maybe_null(next < call.size() ? cast(call.context, call[next++], type) : null_literal(type)));
        }
        rows.push_back(make_struct(names, std::move(cells)));
    }
    return make_array(rows, rows[0]->type);
}

}  // namespace

Family generator_family() {
    constexpr Kind kGenerator = Kind::Generator;
    return {
        "generator",
        {
            {"explode", "collection", "A row for each element of an array or entry of a map.", "explode(array(1, 2))",
             bind_explode, kGenerator},
            {"explode_outer", "collection", "As `explode`, with a row of NULLs for an empty or NULL collection.",
             "explode_outer(array(1, 2))", bind_explode, kGenerator},
            {"posexplode", "collection", "As `explode`, with each row's position from 0.", "posexplode(array(1, 2))",
             bind_posexplode, kGenerator},
            {"posexplode_outer", "collection", "As `explode_outer`, with each row's position from 0.",
             "posexplode_outer(array(1, 2))", bind_posexplode, kGenerator},
            {"inline", "input", "A row for each struct of an array, and a column for each field.",
             "inline(array(struct(1, 'a')))", bind_inline, kGenerator},
            {"inline_outer", "input", "As `inline`, with a row of NULLs for an empty or NULL array.",
             "inline_outer(array(struct(1, 'a')))", bind_inline, kGenerator},
            {"stack", "n, expr1, ...", "The values laid out in n rows.", "stack(2, 'a', 'b')", bind_stack, kGenerator},
        }};
}

}  // namespace lochan::functions
