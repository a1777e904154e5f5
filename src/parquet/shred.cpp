#include "parquet/shred.h"

#include "base/error.h"

namespace lochan::parquet {
namespace {

using engine::Vector;

/// A place on the way down to a leaf. One that has met a NULL or an empty list has no row.
struct Entry {
    static constexpr uint32_t kNoRow = UINT32_MAX;
    uint32_t row;
    uint8_t definition;
    uint8_t repetition;
};

bool has_nulls(const Vector& vector, size_t rows) {
    if (vector.type().is(TypeKind::Null)) return true;
    if (vector.validity() == nullptr) return false;
    const size_t words = rows / 64;
    if (!std::all_of(vector.validity(), vector.validity() + words, [](uint64_t word) { return word == UINT64_MAX; }))
        return true;
    return rows % 64 != 0 && (~vector.validity()[words] << (64 - rows % 64)) != 0;
}

void step_past_nulls(std::vector<Entry>& entries, const Vector& vector, bool optional, const Leaf& leaf) {
    const bool is_void = vector.type().is(TypeKind::Null);
    for (Entry& entry : entries) {
        if (entry.row == Entry::kNoRow) continue;
        if (!is_void && !vector.is_null(entry.row)) {
            entry.definition += optional ? 1 : 0;
        } else if (optional) {
            entry.row = Entry::kNoRow;
        } else {
            fail("NOT_NULL_ASSERT_VIOLATION", "{} does not allow NULL. Filter out or fill in such rows.", leaf.display);
        }
    }
}

std::vector<Entry> step_into_lists(const std::vector<Entry>& entries, const Vector& lists, uint8_t repetition) {
    std::vector<Entry> elements;
    for (const Entry& entry : entries) {
        const auto list = entry.row == Entry::kNoRow ? engine::ListSlot{} : lists.data<engine::ListSlot>()[entry.row];
        if (list.length == 0) elements.push_back({Entry::kNoRow, entry.definition, entry.repetition});
        for (uint64_t i = 0; i < list.length; ++i) {
            elements.push_back({static_cast<uint32_t>(list.offset + i), static_cast<uint8_t>(entry.definition + 1),
                                i == 0 ? entry.repetition : repetition});
        }
    }
    return elements;
}

}  // namespace

LeafRows shred(const Slice& slice, const Leaf& leaf, Levels& levels) {
    Vector vector = slice.chunk->column(leaf.steps[0].index);
    if (leaf.steps.size() == 1 && !has_nulls(vector, slice.chunk->rows())) {
        levels.count += slice.size();
        if (!levels.definitions.empty()) levels.definitions.resize(levels.count, 1);
        return {vector, slice.size(), slice.rows};
    }

    std::vector<Entry> entries(slice.size());
    for (uint32_t i = 0; i < entries.size(); ++i) entries[i].row = slice.rows.empty() ? i : slice.rows[i];
    step_past_nulls(entries, vector, leaf.steps[0].optional, leaf);
    uint8_t repetition = 0;
    for (const Leaf::Step& step : std::span(leaf.steps).subspan(1)) {
        if (vector.type().is(TypeKind::Array) || vector.type().is(TypeKind::Map)) {
            entries = step_into_lists(entries, vector, ++repetition);
        }
        vector = vector.child(step.index);
        step_past_nulls(entries, vector, step.optional, leaf);
    }

    std::vector<uint32_t> rows;
    rows.reserve(entries.size());
    if (leaf.max_definition != 0) levels.definitions.resize(levels.count, leaf.max_definition);
    levels.count += entries.size();
    for (const Entry& entry : entries) {
        if (leaf.max_definition != 0) levels.definitions.push_back(entry.definition);
        if (leaf.max_repetition != 0) levels.repetitions.push_back(entry.repetition);
        if (entry.row != Entry::kNoRow) rows.push_back(entry.row);
    }
    return {vector, rows.size(), std::move(rows)};
}

}  // namespace lochan::parquet
