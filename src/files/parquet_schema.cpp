#include "files/parquet_schema.h"

#include <algorithm>

#include "base/error.h"
#include "base/tasks.h"
#include "parquet/scan.h"

namespace lochan::files {
namespace {

void merge_fields(Schema& merged, const Schema& fields, const std::string& path) {
    for (const Field& field : fields) {
        const auto index = find_field(merged, field.name);
        if (!index) {
            merged.push_back(field);
            continue;
        }
        Type& type = merged[*index].type;
        const Type& other = field.type;
        if (type.kind() == other.kind() && type.is_nested()) {
            Schema children = type.children();
            merge_fields(children, other.children(), path);
            type = Type::nested(type.kind(), std::move(children));
        } else if (type.is(TypeKind::Decimal) && other.is(TypeKind::Decimal) && type.scale() == other.scale()) {
            type = Type::decimal(std::max(type.precision(), other.precision()), type.scale());
        } else if (type != other) {
            fail("CANNOT_MERGE_SCHEMAS", "{} is {} in {}, but {} in another file. Read them apart, and cast.",
                 quote_name(field.name), other.to_sql(), path, type.to_sql());
        }
    }
}

}  // namespace

Schema parquet_schema(storage::Storage& storage, std::span<const File> files, bool merges) {
    std::vector<std::string> paths;
    for (const File& file : files) paths.push_back(file.entry.path);
    std::ranges::sort(paths);
    if (!merges) paths.resize(1);
    std::vector<Schema> schemas(paths.size());
    parallel_for(paths.size(), [&](size_t i) { schemas[i] = parquet::read_schema(storage, paths[i]); });
    for (size_t i = 1; i < paths.size(); ++i) merge_fields(schemas[0], schemas[i], paths[i]);
    return schemas[0];
}

}  // namespace lochan::files
