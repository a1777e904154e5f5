#include <set>

#include "iceberg/deletes.h"
#include "iceberg/malformed.h"
#include "iceberg/scan.h"

namespace lochan::iceberg {
namespace {

/// The delete files that compare the same columns, and the data files that any of them applies to.
struct EqualityGroup {
    Entries deletes;
    std::map<const Entry*, size_t> positions;
    /// For each data file, by its index among all, the positions in `deletes` of those that apply.
    std::map<size_t, std::set<size_t>> applying;
};

/// A column with nothing in it but the way down to one field.
Field only_path(Field field, std::span<const size_t> path) {
    if (!path.empty()) field.type = Type::structure({only_path(field.type.children()[path[0]], path.subspan(1))});
    return field;
}

void join_group(Site& site, const TableMetadata& table, const std::vector<LiveFilePtr>& files,
                const EqualityGroup& group, std::vector<table::RowSet>& deleted) {
    const Entry& first = *group.deletes[0];
    parquet::Scan keys{.with_position = true};
    std::vector<std::string> conditions;
    for (const int64_t field_id : first.equality_ids) {
        // A column that has been dropped since still decides which rows are gone.
        const ColumnsPtr columns = table.shapes.schema_with(static_cast<int32_t>(field_id));
        const auto path = columns ? columns->path_of(static_cast<int32_t>(field_id)) : std::nullopt;
        if (!path) fail_malformed(first.path, fmt("it compares the field {}, which the table never had", field_id));
        std::string value = fmt("c{}", keys.columns.size());
        for (size_t depth = 1; depth < path->size(); ++depth) value += ".f0";
        conditions.push_back(fmt("stored.{0} IS NOT DISTINCT FROM gone.{0}", value));
        add_column(keys, only_path(columns->fields[path->front()], std::span(*path).subspan(1)), *columns);
    }
    if (conditions.empty()) fail_malformed(first.path, "its manifest does not say which columns it compares");

    parquet::Scan data = keys;
    data.names = parse_name_mapping(table);
    std::vector<size_t> indexes;
    for (const auto& [index, applying] : group.applying) {
        indexes.push_back(index);
        data.files.push_back(to_scan_file(*files[index]->entry, table.shapes, data.columns));
    }
    for (const EntryPtr& entry : group.deletes) keys.files.push_back({.path = parquet_path(*entry)});

    engine::Query query;
    query.types = {TypeKind::Long, TypeKind::Long, TypeKind::Long};
    const std::string data_sql = parquet::scan_sql(query, site.storage(), data);
    const std::string keys_sql = parquet::scan_sql(query, site.storage(), keys);
    query.text = fmt("SELECT stored.c{0}, stored.c{1}, gone.c{0} FROM {2} AS stored JOIN {3} AS gone ON {4}",
                     keys.columns.size(), keys.columns.size() + 1, data_sql, keys_sql, join(conditions, " AND "));
    const auto matches = site.engine().run(std::move(query));
    while (const auto chunk = matches->next()) {
        const uint64_t* file = chunk->column(0).data<uint64_t>();
        const uint64_t* position = chunk->column(1).data<uint64_t>();
        const uint64_t* delete_file = chunk->column(2).data<uint64_t>();
        for (size_t row = 0; row < chunk->rows(); ++row) {
            const size_t index = indexes[file[row]];
            if (group.applying.at(index).contains(delete_file[row])) deleted[index].add({position + row, 1});
        }
    }
}

}  // namespace

void add_equality_deletes(Site& site, const TableMetadata& table, const std::vector<LiveFilePtr>& files,
                          std::vector<table::RowSet>& deleted) {
    std::map<std::vector<int64_t>, EqualityGroup> groups;
    for (size_t i = 0; i < files.size(); ++i) {
        for (const EntryPtr& entry : files[i]->deletes) {
            if (entry->content != Content::EqualityDeletes) continue;
            EqualityGroup& group = groups[entry->equality_ids];
            const auto [known, is_new] = group.positions.try_emplace(entry.get(), group.deletes.size());
            if (is_new) group.deletes.push_back(entry);
            group.applying[i].insert(known->second);
        }
    }
    for (const auto& [ids, group] : groups) join_group(site, table, files, group, deleted);
}

}  // namespace lochan::iceberg
