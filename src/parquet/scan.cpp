#include "parquet/scan.h"

#include "base/tasks.h"
#include "base/type_json.h"
#include "parquet/conversion.h"
#include "parquet/variant_copies.h"

namespace lochan::parquet {
namespace {

using engine::Vector;

/// Files of one layout, which the engine reads in one scan.
struct Group {
    FileColumn columns;
    bool needs_unmarked_copies = false;
    /// Positions in `Scan::files`.
    std::vector<size_t> files;
};

std::vector<Group> group_by_layout(storage::Storage& storage, const Scan& scan) {
    constexpr size_t kFootersAtOnce = 512;
    std::vector<Group> groups;
    std::map<std::string, size_t> group_of_layout;
    for (size_t first = 0; first < scan.files.size(); first += kFootersAtOnce) {
        std::vector<Element> roots(std::min(kFootersAtOnce, scan.files.size() - first));
        std::vector<std::string> keys(roots.size());
        parallel_for(roots.size(), [&](size_t i) {
            const ScanFile& file = scan.files[first + i];
            roots[i] = read_footer(storage, file.path).root;
            keys[i] = layout_key(roots[i]);
            for (const auto& [column, value] : file.constants) keys[i] += fmt(" {}", column);
        });
        for (size_t i = 0; i < roots.size(); ++i) {
            const auto [entry, is_new] = group_of_layout.try_emplace(keys[i], groups.size());
            if (is_new) {
                const bool unmarked =
                    Type::structure(scan.columns).contains(TypeKind::Variant) && unmark_variants(roots[i]);
                groups.push_back({interpret(roots[i]), unmarked});
            }
            groups[entry->second].files.push_back(first + i);
        }
    }
    return groups;
}

/// The engine reads every path as a pattern.
std::string literal_pattern(std::string_view path) {
    std::string pattern;
    for (const char c : path) pattern += c == '*' || c == '?' || c == '[' ? fmt("[{}]", c) : std::string(1, c);
    return pattern;
}

constexpr auto kFileIndex = "CAST(file_index AS BIGINT)";

/// An expression that gives each row its file's entry in `values`.
std::string per_file_sql(engine::Query& query, Row values, const Type& type) {
    // Equality is too weak for floats, which have two zeros.
    const bool one_value =
        values.size() == 1 || (!type.is_floating() && std::ranges::count(values, values[0]) == std::ssize(values));
    if (one_value) return engine::literal_sql(values[0], type);
    auto run = [values = std::move(values)](std::span<const Vector> arguments, Vector& result, size_t rows) {
        for (size_t row = 0; row < rows; ++row) result.set(row, values[arguments[0].data<int64_t>()[row]]);
    };
    return query.call(std::make_shared<engine::Kernel>(engine::Kernel{{TypeKind::Long}, type, std::move(run)}),
                      std::vector<std::string>{kFileIndex});
}

std::string live_rows_sql(engine::Query& query, const Scan& scan, const Group& group) {
    std::vector<std::function<bool(uint64_t)>> masks;
    for (const size_t file : group.files) masks.push_back(scan.files[file].is_deleted);
    if (std::ranges::none_of(masks, [](const auto& mask) { return mask != nullptr; })) return "";
    auto run = [masks = std::move(masks)](std::span<const Vector> arguments, Vector& result, size_t rows) {
        for (size_t row = 0; row < rows; ++row) {
            const auto& is_deleted = masks[arguments[0].data<int64_t>()[row]];
            result.data<bool>()[row] = !is_deleted || !is_deleted(arguments[1].data<int64_t>()[row]);
        }
    };
    const engine::Kernel is_live{{TypeKind::Long, TypeKind::Long}, TypeKind::Boolean, std::move(run)};
    return " WHERE " + query.call(std::make_shared<engine::Kernel>(is_live),
                                  std::vector<std::string>{kFileIndex, "file_row_number"});
}

std::string select_sql(std::vector<std::string> columns) {
    if (columns.empty()) columns.emplace_back("0");
    for (size_t i = 0; i < columns.size(); ++i) columns[i] += fmt(" AS c{}", i);
    return "SELECT " + join(columns, ", ");
}

std::vector<std::string> engine_paths(engine::Query& query, storage::Storage& storage, const Scan& scan,
                                      const Group& group) {
    std::vector<std::string> paths;
    for (const size_t file : group.files) paths.push_back(scan.files[file].path);
    if (group.needs_unmarked_copies) return copy_unmarked(query, storage, paths);
    for (std::string& path : paths) path = storage.engine_path(path);
    return paths;
}

std::string group_sql(engine::Query& query, storage::Storage& storage, const Scan& scan, const Group& group) {
    const ScanFile& first = scan.files[group.files[0]];
    const auto stored_name = [](size_t index) { return fmt("p{}", index); };
    Conversion conversion(query, scan, first.path);
    std::vector<std::string> columns;
    for (size_t i = 0; i < scan.columns.size(); ++i) {
        if (!first.constants.contains(i)) {
            columns.push_back(conversion.field_sql(group.columns, scan.columns[i], stored_name));
            continue;
        }
        Row values;
        for (const size_t file : group.files) values.push_back(scan.files[file].constants.at(i));
        columns.push_back(per_file_sql(query, std::move(values), scan.columns[i].type));
    }
    if (scan.with_position) {
        Row indexes;
        for (const size_t file : group.files) indexes.emplace_back(static_cast<int64_t>(file));
        const bool adjacent = group.files.back() - group.files[0] + 1 == group.files.size();
        columns.push_back(adjacent ? fmt("{} + {}", kFileIndex, group.files[0])
                                   : per_file_sql(query, std::move(indexes), TypeKind::Long));
        columns.emplace_back("file_row_number");
    }
    const auto path_sql = [](const std::string& path) { return engine::string_sql(literal_pattern(path)); };
    return fmt("{} FROM read_parquet([{}], can_have_nan = true, hive_partitioning = false) t({}){}",
               select_sql(std::move(columns)), join(engine_paths(query, storage, scan, group), ", ", path_sql),
               join(std::views::iota(size_t{0}, group.columns.children.size()), ", ", stored_name),
               live_rows_sql(query, scan, group));
}

engine::Types result_types(const Scan& scan) {
    engine::Types types = engine::types_of(scan.columns);
    if (scan.with_position) types.insert(types.end(), 2, TypeKind::Long);
    return types;
}

/// Takes from Spark's own schema what Parquet's types cannot say: intervals, variants and column metadata.
Type refine(const Type& stored, const Type& spark) {
    if (spark.is_ansi_interval() || spark.is(TypeKind::Variant) || spark.is(TypeKind::Time)) return spark;
    if (!stored.is_nested() || stored.kind() != spark.kind()) return stored;
    Schema children = stored.children();
    for (Field& child : children) {
        if (const auto index = find_field(spark.children(), child.name)) {
            child.type = refine(child.type, spark.children()[*index].type);
            child.metadata = spark.children()[*index].metadata;
        }
    }
    return Type::nested(stored.kind(), std::move(children));
}

}  // namespace

Schema read_schema(storage::Storage& storage, const std::string& path) {
    const Footer footer = read_footer(storage, path);
    const Type stored = interpret(footer.root).field.type;
    // Spark before 1.1 left a schema that is not JSON, and one with user-defined types says nothing that we can use.
    const bool usable =
        footer.spark_schema.starts_with('{') && footer.spark_schema.find("\"udt\"") == std::string::npos;
    return (usable ? refine(stored, type_from_json(footer.spark_schema)) : stored).children();
}

uint64_t read_row_count(storage::Storage& storage, const std::string& path) { return read_footer(storage, path).rows; }

std::string scan_sql(engine::Query& query, storage::Storage& storage, const Scan& scan) {
    if (scan.files.empty()) {
        std::vector<std::string> nulls;
        for (const Type& type : result_types(scan)) nulls.push_back(engine::literal_sql({}, type));
        return fmt("({} WHERE false)", select_sql(std::move(nulls)));
    }
    return fmt("({})", join(group_by_layout(storage, scan), " UNION ALL ",
                            [&](const Group& group) { return group_sql(query, storage, scan, group); }));
}

std::unique_ptr<engine::Source> read(engine::Engine& engine, storage::Storage& storage, const Scan& scan) {
    engine::Query query;
    query.text = "SELECT * FROM " + scan_sql(query, storage, scan);
    query.types = result_types(scan);
    return engine.run(std::move(query));
}

}  // namespace lochan::parquet
