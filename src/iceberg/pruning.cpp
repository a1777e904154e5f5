#include "iceberg/pruning.h"

#include <cmath>

#include "iceberg/values.h"

namespace lochan::iceberg {
namespace {

using table::ColumnPath;
using table::ColumnRange;

/// NULL, which claims nothing, for a NaN: early writers let those into bounds.
Value read_bound(const std::optional<std::string>& bytes, const Type& type) {
    Value bound = bytes ? from_bytes(*bytes, type) : Value();
    return !bound.is_null() && type.is_floating() && std::isnan(bound.as_double()) ? Value() : bound;
}

ColumnRange metrics_range(const ColumnMetrics& metrics, const Type& type) {
    ColumnRange range{read_bound(metrics.lower, type), read_bound(metrics.upper, type)};
    range.may_have_null = metrics.nulls != 0;
    range.may_have_value = !metrics.values || metrics.nulls != metrics.values;
    range.may_have_nan = type.is_floating() && metrics.nans != 0;
    return range;
}

void narrow(ColumnRange& range, const ColumnRange& other) {
    range.lower = std::max(range.lower, other.lower);
    if (range.upper.is_null() || (!other.upper.is_null() && other.upper < range.upper)) range.upper = other.upper;
    range.may_have_null = range.may_have_null && other.may_have_null;
    range.may_have_value = range.may_have_value && other.may_have_value;
}

table::Predicate project(const table::Predicate& filter, const PartitionSpec& spec, const Columns& columns) {
    using table::Predicate;
    std::vector<Predicate> parts;
    for (const Predicate& child : filter.children) parts.push_back(project(child, spec, columns));
    if (filter.kind == Predicate::Kind::False || filter.kind == Predicate::Kind::Or)
        return Predicate::any_of(std::move(parts));
    if (!filter.column.empty()) {
        const Field& field = table::field_at(columns.fields, filter.column);
        for (size_t i = 0; i < spec.fields.size(); ++i) {
            if (field.id != spec.fields[i].source_id || columns.special_types.contains(id_of(field))) continue;
            parts.push_back(spec.fields[i].transform.project(filter, field.type, i));
        }
    }
    return Predicate::all_of(std::move(parts));
}

bool may_pass(const table::Predicate& filter, const std::function<ColumnRange(const ColumnPath&)>& range_of) {
    ColumnRange range;
    return table::match(filter, [&](const ColumnPath& column) -> const ColumnRange& {
               return range = range_of(column);
           }) != table::Match::NoRow;
}

}  // namespace

ColumnRange column_range(const Entry& entry, const Shapes& shapes, const Columns& columns, const ColumnPath& column) {
    const Field& field = table::field_at(columns.fields, column);
    if (field.type.is_nested() || field.type.is(TypeKind::Variant) || columns.special_types.contains(id_of(field)))
        return {};
    const ColumnMetrics* metrics = entry.find_metrics(id_of(field));
    ColumnRange range = metrics != nullptr ? metrics_range(*metrics, field.type) : ColumnRange();
    // Some writers do not count a field as NULL where its struct is.
    if (column.size() > 1 && (metrics == nullptr || metrics->values != entry.rows)) range.may_have_null = true;
    const std::vector<SpecField>& keys = shapes.spec(entry.spec_id).fields;
    for (size_t i = 0; i < keys.size(); ++i) {
        if (keys[i].source_id != field.id) continue;
        if (keys[i].transform.is(table::Transform::Identity)) return ColumnRange::exactly(entry.partition[i]);
        narrow(range, keys[i].transform.source_range(entry.partition[i], field.type));
    }
    return range;
}

Pruner::Pruner(const table::Predicate& filter, const Shapes& shapes, const Columns& columns)
    : filter_(filter), shapes_(shapes), columns_(columns) {
    for (const PartitionSpec& spec : shapes.specs)
        projections_[spec.id] = {project(filter, spec, columns), shapes.partition_fields(spec)};
}

bool Pruner::may_match(const Manifest& manifest) const {
    if (!manifest.may_have_live_files()) return false;
    const auto found = projections_.find(manifest.spec_id);
    if (found == projections_.end() || manifest.partitions.size() != found->second.fields.size()) return true;
    return may_pass(found->second.filter, [&](const ColumnPath& key) {
        const FieldSummary& summary = manifest.partitions[key[0]];
        const Type& type = found->second.fields[key[0]].type;
        return ColumnRange{.lower = read_bound(summary.lower, type),
                           .upper = read_bound(summary.upper, type),
                           .may_have_null = summary.contains_null,
                           .may_have_nan = type.is_floating() && summary.contains_nan.value_or(true)};
    });
}

bool Pruner::may_match(const Entry& entry) const {
    return may_pass(projections_.at(entry.spec_id).filter,
                    [&](const ColumnPath& key) { return ColumnRange::exactly(entry.partition[key[0]]); }) &&
           may_pass(filter_, [&](const ColumnPath& column) { return column_range(entry, shapes_, columns_, column); });
}

}  // namespace lochan::iceberg
