#include "records/output.h"

#include <algorithm>

namespace lochan::records {
namespace {

void fill(engine::Vector vector, size_t rows, const Value& value) {
    if (rows == 0) return;
    if (!value.is_null() && vector.type().is(TypeKind::Struct)) {
        for (size_t i = 0; i < value.items().size(); ++i) fill(vector.child(i), rows, value.items()[i]);
    } else if (!value.is_null() && vector.type().is(TypeKind::String)) {
        vector.set(0, value);
        auto* const slots = vector.data<engine::StringSlot>();
        std::fill(slots + 1, slots + rows, slots[0]);
    } else {
        for (size_t row = 0; row < rows; ++row) vector.set(row, value);
    }
}

}  // namespace

void Output::fill_constants(engine::Chunk& chunk) const {
    for (const auto& [column, value] : constants) fill(chunk.column(column), chunk.rows(), value);
}

}  // namespace lochan::records
