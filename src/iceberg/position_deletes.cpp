#include <nlohmann/json.hpp>

#include "iceberg/data_writer.h"
#include "iceberg/deletes.h"
#include "iceberg/malformed.h"
#include "iceberg/scan.h"
#include "iceberg/values.h"

namespace lochan::iceberg {
namespace {

using table::RowSet;

constexpr std::string_view kPuffinMagic = "PFA1";
constexpr int32_t kRowPositionId = 2147483645;

Schema position_delete_columns() {
    return {{.name = "file_path", .type = TypeKind::String, .nullable = false, .id = kDeletedPathId},
            {.name = "pos", .type = TypeKind::Long, .nullable = false, .id = kDeletedPositionId}};
}

RowSet read_vector(Site& site, const Entry& entry) {
    const auto file = site.storage().open(entry.stored_at());
    std::string frame(std::min(static_cast<uint64_t>(entry.content_size.value_or(0)), file->size()), '\0');
    frame.resize(file->read(static_cast<uint64_t>(entry.content_offset.value_or(0)), frame.data(), frame.size()));
    auto rows = RowSet::from_frame(frame);
    if (!rows || rows->size() != static_cast<uint64_t>(entry.rows)) {
        fail_malformed(entry.stored_at(), "a deletion vector does not match its checksum or its count");
    }
    return std::move(*rows);
}

/// For one delete file, the sets to fill by the path of their data file.
using DeleteTargets = std::unordered_map<std::string_view, std::vector<RowSet*>>;

void read_delete_files(Site& site, const std::map<std::string, DeleteTargets>& by_path) {
    parquet::Scan scan{.columns = position_delete_columns(), .with_position = true};
    std::vector<const DeleteTargets*> targets;
    for (const auto& [path, own] : by_path) {
        scan.files.push_back({.path = path});
        targets.push_back(&own);
    }
    const auto source = parquet::read(site.engine(), site.storage(), scan);
    while (const auto chunk = source->next()) {
        const engine::Vector paths = chunk->column(0);
        const engine::Vector positions = chunk->column(1);
        const engine::Vector files = chunk->column(2);
        for (size_t row = 0; row < chunk->rows(); ++row) {
            const auto file = static_cast<size_t>(files.data<int64_t>()[row]);
            if (paths.is_null(row) || positions.is_null(row))
                fail_malformed(scan.files[file].path, "it lacks paths or positions");
            const auto sets = targets[file]->find(paths.string(row));
            if (sets == targets[file]->end()) continue;
            for (RowSet* set : sets->second) set->add({positions.data<uint64_t>() + row, 1});
        }
    }
}

Entry delete_entry(const LiveFile& file) {
    return {.content = Content::PositionDeletes,
            .spec_id = file.entry->spec_id,
            .partition = file.partition,
            .rows = static_cast<int64_t>(file.staged_mask->size()),
            .referenced_file = file.entry->path};
}

Entries write_vectors(Site& site, const TableMetadata& table, const std::vector<LiveFilePtr>& files,
                      std::vector<std::string>& written) {
    using nlohmann::json;
    std::string bytes(kPuffinMagic);
    std::vector<Entry> vectors;
    json blobs = json::array();
    for (const LiveFilePtr& file : files) {
        RowSet rows;
        rows.add(*file->staged_mask);
        const std::string frame = rows.to_frame();
        Entry& entry = vectors.emplace_back(delete_entry(*file));
        entry.content_offset = std::ssize(bytes);
        entry.content_size = std::ssize(frame);
        blobs.push_back({{"type", "deletion-vector-v1"},
                         {"fields", json::array({kRowPositionId})},
                         {"snapshot-id", -1},
                         {"sequence-number", -1},
                         {"offset", bytes.size()},
                         {"length", frame.size()},
                         {"properties",
                          {{"referenced-data-file", file->entry->path}, {"cardinality", std::to_string(entry.rows)}}}});
        bytes += frame;
    }
    const std::string footer = json{{"blobs", std::move(blobs)}, {"properties", {{"created-by", "Lochan"}}}}.dump();
    const std::string no_flags(4, '\0');
    bytes += fmt("{0}{1}{2}{3}{0}", kPuffinMagic, footer, to_bytes(std::ssize(footer), TypeKind::Int), no_flags);

    const std::string path = fmt("{}/{}-deletes.puffin", data_folder(site, table), random_uuid());
    site.write_file(path, bytes, written);
    Entries entries;
    for (Entry& entry : vectors) {
        entry.path = path;
        entry.format = "PUFFIN";
        entry.size = std::ssize(bytes);
        entries.push_back(std::make_shared<Entry>(std::move(entry)));
    }
    return entries;
}

EntryPtr write_delete_file(Site& site, const TableMetadata& table, const LiveFile& file,
                           std::vector<std::string>& written) {
    Entry entry = delete_entry(file);
    entry.path =
        fmt("{}/{}-deletes.parquet", partition_folder(site, table, entry.spec_id, entry.partition), random_uuid());
    parquet::Writer writer(site.storage(), {.schema = position_delete_columns(),
                                            .new_path = [&](const Row&) { return storage_path(entry.path); },
                                            .target_file_bytes = UINT64_MAX,
                                            .compression = compression_of(table)});
    const auto types = std::make_shared<const engine::Types>(engine::types_of(position_delete_columns()));
    const std::vector<uint64_t> positions = file.staged_mask->positions();
    for (size_t first = 0; first < positions.size(); first += engine::kChunkRows) {
        engine::Chunk chunk(types);
        const size_t count = std::min(engine::kChunkRows, positions.size() - first);
        auto* paths = chunk.column(0).data<engine::StringSlot>();
        for (size_t row = 0; row < count; ++row) paths[row].refer_to(file.entry->path);
        std::copy_n(&positions[first], count, chunk.column(1).data<uint64_t>());
        chunk.hold(file.entry);
        chunk.set_rows(count);
        writer.append(std::move(chunk));
    }
    const parquet::WrittenFile stored = writer.finish().at(0);
    written.push_back(entry.path);
    entry.size = static_cast<int64_t>(stored.size);
    entry.split_offsets = stored.row_group_offsets;
    const auto bound = [](uint64_t position) { return to_bytes(static_cast<int64_t>(position), TypeKind::Long); };
    entry.metrics = {
        {.field_id = kDeletedPositionId, .lower = bound(positions.front()), .upper = bound(positions.back())},
        {.field_id = kDeletedPathId, .lower = file.entry->path, .upper = file.entry->path}};
    return std::make_shared<Entry>(std::move(entry));
}

}  // namespace

std::vector<RowSet> read_position_deletes(Site& site, const std::vector<LiveFilePtr>& files) {
    std::vector<RowSet> deleted(files.size());
    std::map<std::string, DeleteTargets> delete_files;
    for (size_t i = 0; i < files.size(); ++i) {
        if (files[i]->staged_mask) {
            deleted[i].add(*files[i]->staged_mask);
            continue;
        }
        for (const EntryPtr& entry : files[i]->deletes) {
            if (entry->is_vector()) {
                deleted[i].add(read_vector(site, *entry));
            } else if (entry->content == Content::PositionDeletes) {
                delete_files[parquet_path(*entry)][files[i]->entry->path].push_back(&deleted[i]);
            }
        }
    }
    if (!delete_files.empty()) read_delete_files(site, delete_files);
    return deleted;
}

Entries write_masks(Site& site, const TableMetadata& table, const std::vector<LiveFilePtr>& files,
                    std::vector<std::string>& written) {
    if (!files.empty() && table.format_version >= kLineageVersion) return write_vectors(site, table, files, written);
    Entries entries;
    for (const LiveFilePtr& file : files) entries.push_back(write_delete_file(site, table, *file, written));
    return entries;
}

}  // namespace lochan::iceberg
