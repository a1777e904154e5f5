#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "iceberg/avro/container.h"
#include "iceberg/manifest.h"
#include "iceberg/metadata_json.h"
#include "iceberg/values.h"

// The numbers in this file are the field ids that the Iceberg specification gives to manifests and their lists. Each
// `write_` function follows the order of the schema above it.
namespace lochan::iceberg {
namespace {

using avro::Encoder;

std::string required_field(int32_t id, std::string_view name, std::string_view type) {
    return fmt(R"({{"name":"{}","type":{},"field-id":{}}})", name, type, id);
}

std::string optional_field(int32_t id, std::string_view name, std::string_view type) {
    return fmt(R"({{"name":"{}","type":["null",{}],"default":null,"field-id":{}}})", name, type, id);
}

std::string record_type(std::string_view name, const std::vector<std::string>& fields) {
    return fmt(R"({{"type":"record","name":"{}","fields":[{}]}})", name, join(fields, ","));
}

std::string list_type(int32_t element_id, std::string_view type) {
    return fmt(R"({{"type":"array","items":{},"element-id":{}}})", type, element_id);
}

constexpr std::string_view kBoolean = R"("boolean")";
constexpr std::string_view kInt = R"("int")";
constexpr std::string_view kLong = R"("long")";
constexpr std::string_view kString = R"("string")";
constexpr std::string_view kBytes = R"("bytes")";

std::string map_by_id(int32_t key_id, std::string_view value_type) {
    const std::string pair =
        record_type(fmt("k{}_v{}", key_id, key_id + 1),
                    {required_field(key_id, "key", kInt), required_field(key_id + 1, "value", value_type)});
    return fmt(R"({{"type":"array","logicalType":"map","items":{}}})", pair);
}

void write_optional(Encoder& output, const std::optional<int64_t>& number) {
    output.write_presence(number.has_value());
    if (number) output.write_long(*number);
}

void write_optional(Encoder& output, const std::optional<std::string>& bytes) {
    output.write_presence(bytes.has_value());
    if (bytes) output.write_bytes(*bytes);
}

size_t decimal_bytes(const Type& type) {
    return static_cast<size_t>(std::ceil((type.precision() * std::log2(10.0) + 1) / 8));
}

/// Avro's names are of letters, digits and underscores. Readers go by the id.
std::string avro_name(std::string_view name) {
    std::string safe = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 ? "" : "_";
    for (const unsigned char c : name) {
        safe += c < 0x80 && (std::isalnum(c) != 0 || c == '_') ? std::string(1, static_cast<char>(c))
                                                               : fmt("_x{:X}", unsigned{c});
    }
    return safe;
}

std::string partition_type(const Field& field) {
    const Type& type = field.type;
    switch (type.kind()) {
        case TypeKind::Boolean:
        case TypeKind::Int:
        case TypeKind::Float:
        case TypeKind::Double:
        case TypeKind::String: return '"' + type.to_string() + '"';
        case TypeKind::Long: return std::string(kLong);
        case TypeKind::Binary: return std::string(kBytes);
        case TypeKind::Date: return R"({"type":"int","logicalType":"date"})";
        case TypeKind::Time: return R"({"type":"long","logicalType":"time-micros"})";
        case TypeKind::Timestamp:
        case TypeKind::TimestampNtz:
            return fmt(R"({{"type":"long","logicalType":"timestamp-micros","adjust-to-utc":{}}})",
                       type.is(TypeKind::Timestamp));
        case TypeKind::Decimal:
            return fmt(
                R"({{"type":"fixed","name":"decimal_{}","size":{},"logicalType":"decimal","precision":{},"scale":{}}})",
                id_of(field), decimal_bytes(type), type.precision(), type.scale());
        default:
            refuse(fmt("changing Iceberg files partitioned by {}, whose type cannot be told", quote_name(field.name)));
    }
}

void write_partition_value(Encoder& output, const Value& value, const Type& type) {
    if (!output.write_presence(!value.is_null())) return;
    if (type.is(TypeKind::String) || type.is(TypeKind::Binary)) {
        output.write_bytes(value.as_string());
    } else if (type.is(TypeKind::Boolean) || type.is_floating()) {
        output.write_fixed(to_bytes(value, type));
    } else if (type.is(TypeKind::Decimal)) {
        const std::string bytes = to_bytes(value, type);
        if (bytes.size() > decimal_bytes(type)) {
            fail("NUMERIC_VALUE_OUT_OF_RANGE", "The partition {} does not fit {}.", to_human_text(value, type),
                 type.to_sql());
        }
        output.write_fixed(std::string(decimal_bytes(type) - bytes.size(), value.as_decimal() < 0 ? '\xFF' : '\0') +
                           bytes);
    } else {
        output.write_long(value.as_int());
    }
}

std::string entry_schema(const Schema& partition, int format_version) {
    std::vector<std::string> keys;
    for (const Field& field : partition)
        keys.push_back(optional_field(id_of(field), avro_name(field.name), partition_type(field)));
    std::vector<std::string> file{required_field(134, "content", kInt),
                                  required_field(100, "file_path", kString),
                                  required_field(101, "file_format", kString),
                                  required_field(102, "partition", record_type("r102", keys)),
                                  required_field(103, "record_count", kLong),
                                  required_field(104, "file_size_in_bytes", kLong),
                                  optional_field(108, "column_sizes", map_by_id(117, kLong)),
                                  optional_field(109, "value_counts", map_by_id(119, kLong)),
                                  optional_field(110, "null_value_counts", map_by_id(121, kLong)),
                                  optional_field(137, "nan_value_counts", map_by_id(138, kLong)),
                                  optional_field(125, "lower_bounds", map_by_id(126, kBytes)),
                                  optional_field(128, "upper_bounds", map_by_id(129, kBytes)),
                                  optional_field(131, "key_metadata", kBytes),
                                  optional_field(132, "split_offsets", list_type(133, kLong)),
                                  optional_field(135, "equality_ids", list_type(136, kInt)),
                                  optional_field(140, "sort_order_id", kInt),
                                  optional_field(143, "referenced_data_file", kString)};
    if (format_version >= kLineageVersion) {
        file.insert(file.end(),
                    {optional_field(142, "first_row_id", kLong), optional_field(144, "content_offset", kLong),
                     optional_field(145, "content_size_in_bytes", kLong)});
    }
    return record_type("manifest_entry",
                       {required_field(0, "status", kInt), optional_field(1, "snapshot_id", kLong),
                        optional_field(3, "sequence_number", kLong), optional_field(4, "file_sequence_number", kLong),
                        required_field(2, "data_file", record_type("r2", file))});
}

template <class T>
void write_metrics(Encoder& output, const Entry& entry, std::optional<T> ColumnMetrics::* metric) {
    const auto count =
        std::ranges::count_if(entry.metrics, [&](const ColumnMetrics& column) { return (column.*metric).has_value(); });
    if (!output.write_presence(count > 0)) return;
    output.write_long(count);
    for (const ColumnMetrics& column : entry.metrics) {
        const std::optional<T>& value = column.*metric;
        if (!value) continue;
        output.write_long(column.field_id);
        if constexpr (std::is_same_v<T, int64_t>) {
            output.write_long(*value);
        } else {
            output.write_bytes(*value);
        }
    }
    output.write_long(0);
}

void write_entry(Encoder& output, const Entry& entry, const Schema& partition, int format_version) {
    output.write_long(static_cast<int64_t>(entry.status));
    write_optional(output, entry.snapshot_id);
    write_optional(output, entry.sequence_number);
    write_optional(output, entry.file_sequence_number);
    output.write_long(static_cast<int64_t>(entry.content));
    output.write_bytes(entry.path);
    output.write_bytes(entry.format);
    for (size_t i = 0; i < partition.size(); ++i) write_partition_value(output, entry.partition[i], partition[i].type);
    output.write_long(entry.rows);
    output.write_long(entry.size);
    for (const auto count :
         {&ColumnMetrics::bytes, &ColumnMetrics::values, &ColumnMetrics::nulls, &ColumnMetrics::nans}) {
        write_metrics(output, entry, count);
    }
    for (const auto bound : {&ColumnMetrics::lower, &ColumnMetrics::upper}) write_metrics(output, entry, bound);
    output.write_presence(false);
    for (const std::vector<int64_t>* numbers : {&entry.split_offsets, &entry.equality_ids}) {
        if (output.write_presence(!numbers->empty()))
            output.write_array(*numbers, [&](int64_t number) { output.write_long(number); });
    }
    write_optional(output, entry.sort_order_id);
    write_optional(output, entry.referenced_file);
    if (format_version < kLineageVersion) return;
    for (const auto& number : {entry.first_row_id, entry.content_offset, entry.content_size})
        write_optional(output, number);
}

FieldSummary summarize(const Entries& entries, size_t position, const Type& type) {
    FieldSummary summary{.contains_null = false, .contains_nan = false};
    Value lower;
    Value upper;
    for (const EntryPtr& entry : entries) {
        const Value& value = entry->partition[position];
        if (value.is_null()) {
            summary.contains_null = true;
        } else if (type.is_floating() && std::isnan(value.as_double())) {
            summary.contains_nan = true;
        } else {
            if (lower.is_null() || value < lower) lower = value;
            if (upper < value) upper = value;
        }
    }
    if (lower.is_null()) return summary;
    summary.lower = lower_bound_bytes(lower, type);
    summary.upper = upper_bound_bytes(upper, type);
    return summary;
}

std::string list_schema(int format_version) {
    const std::string summary = record_type(
        "r508", {required_field(509, "contains_null", kBoolean), optional_field(518, "contains_nan", kBoolean),
                 optional_field(510, "lower_bound", kBytes), optional_field(511, "upper_bound", kBytes)});
    std::vector<std::string> fields{
        required_field(500, "manifest_path", kString),     required_field(501, "manifest_length", kLong),
        required_field(502, "partition_spec_id", kInt),    required_field(517, "content", kInt),
        required_field(515, "sequence_number", kLong),     required_field(516, "min_sequence_number", kLong),
        required_field(503, "added_snapshot_id", kLong),   required_field(504, "added_files_count", kInt),
        required_field(505, "existing_files_count", kInt), required_field(506, "deleted_files_count", kInt),
        required_field(512, "added_rows_count", kLong),    required_field(513, "existing_rows_count", kLong),
        required_field(514, "deleted_rows_count", kLong),  optional_field(507, "partitions", list_type(508, summary)),
        optional_field(519, "key_metadata", kBytes)};
    if (format_version >= kLineageVersion) fields.push_back(optional_field(520, "first_row_id", kLong));
    return record_type("manifest_file", fields);
}

void write_listed(Encoder& output, const Manifest& manifest, int format_version) {
    output.write_bytes(manifest.path);
    for (const int64_t number : {manifest.length, int64_t{manifest.spec_id}, int64_t{manifest.holds_deletes ? 1 : 0},
                                 manifest.sequence_number, manifest.min_sequence_number, manifest.snapshot_id}) {
        output.write_long(number);
    }
    constexpr std::array kCounted{Status::Added, Status::Existing, Status::Deleted};
    for (const Status status : kCounted) output.write_long(manifest.files_with(status));
    for (const Status status : kCounted) output.write_long(manifest.rows_with(status));
    output.write_presence(true);
    output.write_array(manifest.partitions, [&](const FieldSummary& summary) {
        output.write_boolean(summary.contains_null);
        output.write_presence(summary.contains_nan.has_value());
        if (summary.contains_nan) output.write_boolean(*summary.contains_nan);
        write_optional(output, summary.lower);
        write_optional(output, summary.upper);
    });
    output.write_presence(false);
    if (format_version >= kLineageVersion) write_optional(output, manifest.first_row_id);
}

}  // namespace

std::vector<FieldSummary> summarize_partitions(const Entries& entries, const Schema& fields) {
    std::vector<FieldSummary> summaries;
    for (size_t i = 0; i < fields.size(); ++i) summaries.push_back(summarize(entries, i, fields[i].type));
    return summaries;
}

std::string encode_manifest(const Entries& entries, Manifest& manifest, const TableMetadata& table) {
    const PartitionSpec& spec = table.shapes.spec(manifest.spec_id);
    const Schema partition = table.shapes.partition_fields(spec);
    // Readers bind the partitioning to the schema beside it, so that must have its columns.
    ColumnsPtr columns = table.shapes.current_schema();
    for (const SpecField& field : spec.fields) {
        const ColumnsPtr holder = table.shapes.schema_with(field.source_id);
        if (!holder) continue;
        if (!columns->path_of(field.source_id)) columns = holder;
        if (const auto special = holder->special_types.find(field.source_id); special != holder->special_types.end()) {
            refuse(fmt("changing an Iceberg table partitioned by a column of the type {}", special->second));
        }
    }
    const Properties metadata{{"schema", to_json(*columns).dump()},
                              {"schema-id", std::to_string(columns->id)},
                              {"partition-spec", to_json(spec).at("fields").dump()},
                              {"partition-spec-id", std::to_string(spec.id)},
                              {"format-version", std::to_string(table.format_version)},
                              {"content", manifest.holds_deletes ? "deletes" : "data"}};
    std::string bytes = avro::encode_file(
        entry_schema(partition, table.format_version), metadata, entries.size(),
        [&](Encoder& output, size_t index) { write_entry(output, *entries[index], partition, table.format_version); });
    manifest.length = std::ssize(bytes);
    manifest.count(entries);
    manifest.partitions = summarize_partitions(entries, partition);
    return bytes;
}

std::string encode_manifest_list(const Manifests& manifests, const SnapshotRecord& snapshot, int format_version) {
    Properties metadata{{"snapshot-id", std::to_string(snapshot.id)},
                        {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
                        {"sequence-number", std::to_string(snapshot.sequence_number)},
                        {"format-version", std::to_string(format_version)}};
    if (snapshot.first_row_id) metadata["first-row-id"] = std::to_string(*snapshot.first_row_id);
    return avro::encode_file(
        list_schema(format_version), std::move(metadata), manifests.size(),
        [&](Encoder& output, size_t index) { write_listed(output, manifests[index], format_version); });
}

}  // namespace lochan::iceberg
