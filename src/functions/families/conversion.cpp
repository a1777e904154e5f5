#include "functions/families.h"
#include "functions/families/support.h"
#include "functions/special_datetime.h"

namespace lochan::functions {
namespace {

auto cast_to(TypeKind kind) {
    return [kind](Call& call) {
        call.display = call[0]->display;
        const Type type = kind == TypeKind::Timestamp ? default_timestamp_type(call.context) : kind;
        return cast(call.context, call[0], type, CastMode::Explicit);
    };
}

}  // namespace

Family conversion_family() {
    return {"conversion",
            {
                {"boolean", "value", "Casts to BOOLEAN.", "boolean('yes')", cast_to(TypeKind::Boolean)},
                {"tinyint", "value", "Casts to TINYINT.", "tinyint('7')", cast_to(TypeKind::Byte)},
                {"smallint", "value", "Casts to SMALLINT.", "smallint('7')", cast_to(TypeKind::Short)},
                {"int", "value", "Casts to INT.", "int(7.9)", cast_to(TypeKind::Int)},
                {"bigint", "value", "Casts to BIGINT.", "bigint('7')", cast_to(TypeKind::Long)},
                {"float", "value", "Casts to FLOAT.", "float('1.5')", cast_to(TypeKind::Float)},
                {"double", "value", "Casts to DOUBLE.", "double('1e3')", cast_to(TypeKind::Double)},
                {"decimal", "value", "Casts to DECIMAL(10,0).", "decimal(7.5)", cast_to(TypeKind::Decimal)},
                {"string", "value", "Casts to STRING.", "string(1e10)", cast_to(TypeKind::String)},
                {"binary", "value", "Casts to BINARY.", "binary('abc')", cast_to(TypeKind::Binary)},
                {"date", "value", "Casts to DATE.", "date('2024-2-29')", cast_to(TypeKind::Date)},
                {"time", "value", "Casts to TIME.", "time('9:30')", cast_to(TypeKind::Time)},
                {"timestamp", "value", "Casts to TIMESTAMP.", "timestamp('2024-02-29 09:30')",
                 cast_to(TypeKind::Timestamp)},
            }};
}

}  // namespace lochan::functions
