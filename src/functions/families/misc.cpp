#include <pwd.h>
#include <unistd.h>

#include "functions/families.h"
#include "functions/families/support.h"

namespace lochan::functions {
namespace {

ExprPtr text(std::string_view value) { return resolved::constant(value, TypeKind::String); }

std::string user_name() {
    passwd entry{};
    passwd* found = nullptr;
    char buffer[4096];
    getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
    return found != nullptr ? repair_utf8(entry.pw_name) : fmt("{}", geteuid());
}

ExprPtr current_schema(Call& call) {
    show_as(call, "current_schema");
    return text(call.context.schema);
}

ExprPtr raise_error(Call& call) {
    call.display = fmt("raise_error(USER_RAISED_EXCEPTION, map(errorMessage, {}))", call[0]->display);
    if (!call.type(0).is(TypeKind::Null)) call.coerce(0, TypeKind::String);
    const auto raise = [](std::span<const Value> values) -> Value {
        fail("USER_RAISED_EXCEPTION", "{}", values[0].is_null() ? "null" : values[0].as_string());
    };
    return maybe_null(fallible(call.row_function(raise, TypeKind::Null, engine::OnNull::Call), OnError::Fail));
}

ExprPtr assert_true(Call& call) {
    default_argument(call, 1, string_literal(fmt("'{}' is not true!", call[0]->display)));
    return call.function("if",
                         {call.coerce(0, TypeKind::Boolean), null_literal(), call.function("raise_error", {call[1]})});
}

/// A window over all rows, which the engine streams in order.
ExprPtr increasing_id(Call& call) {
    Call numbering{.context = call.context, .name = call.name, .window = std::make_shared<resolved::Window>()};
    return never_null(
        resolved::native("($0 - 1)", {numbering.aggregate("row_number", {}, TypeKind::Long)}, TypeKind::Long));
}

ExprPtr spark_partition_id(Call& call) {
    show_as(call, "SPARK_PARTITION_ID");
    return resolved::constant(0, TypeKind::Int);
}

}  // namespace

Family misc_family() {
    return {
        "misc",
        {
            {"typeof", "value", "The value's type, as text.", "typeof(1.5)",
             [](Call& call) { return text(call.type(0).to_string()); }},
            {"current_catalog", "", "The current catalog's name.", "current_catalog()",
             [](Call& call) { return text(call.context.catalog); }},
            {"current_schema current_database", "", "The current schema's name.", "current_schema()", current_schema},
            {"current_user user session_user", "", "The name of the user who runs Lochan.", "current_user()",
             [](Call&) { return text(user_name()); }},
            {"version", "", "The version of Spark whose SQL this is, then `lochan` in place of a revision.",
             "version()", [](Call&) { return text("4.2.0 lochan"); }},
            {"raise_error", "message", "Fails the query with this message.",
             "if(1 > 2, raise_error('impossible'), 'fine')", raise_error},
            {"assert_true", "condition[, message]", "NULL if the condition holds; else fails the query.",
             "assert_true(2 > 1)", assert_true},
            {"monotonically_increasing_id", "", "The row's position, from 0, as if all rows were in one partition.",
             "monotonically_increasing_id()", increasing_id},
            {"spark_partition_id", "", "0, since all rows are in one partition.", "spark_partition_id()",
             spark_partition_id},
        }};
}

}  // namespace lochan::functions
