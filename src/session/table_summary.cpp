#include "session/table_summary.h"

#include <algorithm>

namespace lochan::session {
namespace {

/// The engine skips row groups by a join's keys itself, but only after opening every file.
constexpr size_t kFilesWorthSkipping = 64;

}  // namespace

std::optional<uint64_t> TableSummary::row_count() const { return table::total_live_rows(summarized_files(true)); }

std::optional<lower::Summary::Extreme> TableSummary::extreme(size_t position, bool greatest) const {
    const table::Snapshot& snapshot = summarized();
    if (position >= snapshot.schema().size()) return std::nullopt;
    // Delta's bounds of these types are values of the file. Other bounds may be cut short or rounded.
    const Type& type = snapshot.schema()[position].type;
    const bool is_tight = snapshot.format() == "delta" && (type.is_integral() || type.is(TypeKind::Date));
    const auto extend = [greatest](Value& best, const Value& value) {
        if (!value.is_null() && (best.is_null() || (greatest ? best < value : value < best))) best = value;
    };

    const table::ColumnPath column = {position};
    Value reached;
    Value limit;
    bool is_limited = true;
    for (const table::FilePtr& file : summarized_files(true)) {
        const table::ColumnRange range = snapshot.ranges(*file, {&column, 1}).front();
        if (!range.may_have_value || file->live_rows() == 0U) continue;
        const Value& outer = greatest ? range.upper : range.lower;
        const Value& inner = greatest ? range.lower : range.upper;
        is_limited &= !outer.is_null();
        extend(limit, outer);
        // A mask may hide any value, and bounds that come from a partition say nothing of whether there is one.
        if (!file->masked && (is_tight || !range.may_have_null)) extend(reached, is_tight ? outer : inner);
    }
    const bool is_exact = is_limited && reached == limit;
    if (!is_exact && reached.is_null()) return std::nullopt;
    return Extreme{std::move(reached), is_exact};
}

uint64_t TableSummary::stored_bytes() const { return table::total_size(summarized_files(false)); }

bool TableSummary::gains_by_keys(size_t position) const {
    const table::Metadata& metadata = summarized().metadata();
    if (!skips_files() || position >= metadata.schema.size()) return false;
    const bool partitions = std::ranges::any_of(metadata.partitioning, [&](const table::PartitionField& field) {
        return find_field(metadata.schema, field.source.front()) == position;
    });
    return summarized_files(false).size() >= (partitions ? 2 : kFilesWorthSkipping);
}

}  // namespace lochan::session
