#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "iceberg/format.h"
#include "scratch_folder.h"

namespace lochan::iceberg {
namespace {

/// Reads a table that was moved, by mapping the prefixes that its metadata records onto its folder.
class MovedStorage final : public storage::Storage {
public:
    MovedStorage(std::vector<std::string> prefixes, std::string folder)
        : prefixes_(std::move(prefixes)), folder_(std::move(folder)) {}

    std::optional<storage::Entry> stat(const std::string& path) override { return disk_->stat(moved(path)); }
    std::vector<storage::Entry> list(const std::string& folder) override { return disk_->list(moved(folder)); }
    std::unique_ptr<storage::Reader> open(const std::string& path) override { return disk_->open(moved(path)); }
    std::string engine_path(const std::string& path) override { return moved(path); }

    std::unique_ptr<storage::Writer> create(const std::string& /*path*/) override { refuse("writing"); }
    bool create_if_absent(const std::string& /*path*/, std::string_view /*bytes*/) override { refuse("writing"); }
    void replace(const std::string& /*path*/, std::string_view /*bytes*/) override { refuse("writing"); }
    void remove(const std::string& /*path*/) override { refuse("writing"); }
    void rename(const std::string& /*from*/, const std::string& /*to*/) override { refuse("writing"); }

private:
    std::string moved(const std::string& path) const {
        if (path.starts_with(folder_)) return path;
        for (const std::string& recorded : prefixes_) {
            const std::string prefix = replace_all(replace_all(trim(recorded), "file://", ""), "file:", "") + '/';
            if (const size_t at = path.find(prefix); at != std::string::npos)
                return folder_ + '/' + path.substr(at + prefix.size());
        }
        fail("PATH_NOT_FOUND", "{} has none of the table's prefixes.", path);
    }

    std::shared_ptr<storage::Storage> disk_ = storage::local_storage();
    std::vector<std::string> prefixes_;
    std::string folder_;
};

std::vector<Properties> read_tsv(const std::string& path) {
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    const std::vector<std::string> names = split(line, '\t');
    std::vector<Properties> rows;
    while (std::getline(file, line)) {
        Properties& row = rows.emplace_back();
        for (size_t i = 0; const std::string& value : split(line, '\t')) row[names.at(i++)] = value;
    }
    return rows;
}

size_t read_every_column(const std::string& folder, const Properties& table) {
    engine::Engine engine;
    const auto format =
        make_format({std::make_shared<MovedStorage>(split(table.at("path_prefixes"), '|'), folder), &engine});
    const table::SnapshotPtr snapshot = format->open(folder + '/' + table.at("metadata_file"))->latest();
    const auto source =
        snapshot->read(engine, {snapshot->all_files(), snapshot->all_columns(), false, snapshot->tracks_rows()});
    size_t rows = 0;
    while (const auto chunk = source->next()) rows += chunk->rows();
    return rows;
}

TEST(PublicTables, GiveTheirRowCountsOrAreRefused) {
    const std::string data = LOCHAN_SOURCE_DIR "/../shared/data";
    if (!std::filesystem::exists(data)) GTEST_SKIP() << "needs the public tables in " << data;
    const testing::ScratchFolder scratch;
    const std::string unpack =
        fmt("tar -xf '{}/tables.tar.xz' -C '{}' tables/iceberg tables/iceberg.tsv", data, scratch.path());
    ASSERT_EQ(std::system(unpack.c_str()), 0);  // NOLINT(concurrency-mt-unsafe,bugprone-command-processor)

    Properties live_rows;
    for (const Properties& row : read_tsv(data + "/iceberg-live-rows.tsv"))
        live_rows[row.at("table")] = row.at("live_rows");
    size_t counted = 0;
    for (const Properties& table : read_tsv(scratch.path() + "/tables/iceberg.tsv")) {
        const std::string& name = table.at("table");
        try {
            const size_t rows = read_every_column(fmt("{}/tables/iceberg/{}", scratch.path(), name), table);
            EXPECT_LE(rows, std::stoul(table.at("rows_before_deletes"))) << name;
            if (!live_rows.contains(name)) continue;
            EXPECT_EQ(std::to_string(rows), live_rows.at(name)) << name;
            ++counted;
        } catch (const Error& error) {
            EXPECT_TRUE(!live_rows.contains(name) && error.error_class().starts_with("NOT_IMPLEMENTED"))
                << name << ": " << error.what();
        }
    }
    EXPECT_EQ(counted, live_rows.size());
}

}  // namespace
}  // namespace lochan::iceberg
