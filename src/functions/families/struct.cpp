#include "functions/extract.h"
#include "functions/families.h"
#include "functions/families/arguments.h"
#include "functions/families/lists.h"

namespace lochan::functions {
namespace {

ExprPtr bind_struct(Call& call) {
    std::vector<std::string> names;
    for (size_t i = 0; i < call.size(); ++i) names.push_back(own_name(call[i]).value_or(fmt("col{}", i + 1)));
    return make_struct(names, call.arguments);
}

ExprPtr bind_named_struct(Call& call) {
    require_pairs(call);
    std::vector<std::string> names;
    Exprs values;
    for (size_t i = 0; i < call.size(); i += 2) {
        const auto name = call.type(i).is(TypeKind::String) ? call.try_constant(i) : std::nullopt;
        if (!name) call.mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "each name must be a constant string");
        if (name->is_null()) call.mismatch("UNEXPECTED_NULL", "a field's name cannot be NULL");
        names.push_back(name->as_string());
        values.push_back(call[i + 1]);
    }
    return make_struct(names, std::move(values));
}

}  // namespace

Family struct_family() {
    return {"struct",
            {
                {"struct", "[col1, ...]", "A struct of the values, named after their columns or aliases.",
                 "struct(1, 'a')", bind_struct},
                {"named_struct", "[name1, val1, ...]", "A struct of the given names and values.",
                 "named_struct('id', 1)", bind_named_struct},
            }};
}

}  // namespace lochan::functions
