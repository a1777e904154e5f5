#pragma once

#include <gtest/gtest.h>

#include "delta/format.h"
#include "scratch_folder.h"

namespace lochan::testing {

/// One process's view of a Delta table with the columns id BIGINT and part INT.
class Client {
public:
    explicit Client(std::string location, std::shared_ptr<storage::Storage> storage = storage::local_storage())
        : location_(std::move(location)),
          format_(delta::make_format(
              {std::move(storage), &engine, [this](std::string_view key) { return lookup(settings, key); }})) {}

    table::Format& format() const { return *format_; }
    table::Table& table() const { return *format_->open(location_); }
    std::unique_ptr<table::Transaction> begin() const { return table().begin(table().latest()); }

    void create(Properties properties = {}) const {
        const table::Metadata metadata{.schema = {{"id", TypeKind::Long}, {"part", TypeKind::Int}},
                                       .partitioning = {{.source = {"part"}}},
                                       .properties = std::move(properties)};
        format_->create(location_, metadata)->commit({"CREATE TABLE"});
    }

    static void stage(table::Transaction& transaction, std::vector<Row> rows) {
        const auto source = engine::source_of_rows(engine::types_of(transaction.metadata().schema),
                                                   std::make_shared<std::vector<Row>>(std::move(rows)));
        transaction.add(transaction.write(*source, {}));
    }

    static void stage_ids(table::Transaction& transaction, const std::vector<int64_t>& ids, int part = 0) {
        std::vector<Row> rows;
        rows.reserve(ids.size());
        for (const int64_t id : ids) rows.push_back({id, part});
        stage(transaction, std::move(rows));
    }

    void append(const std::vector<int64_t>& ids, int part = 0) const {
        const auto transaction = begin();
        stage_ids(*transaction, ids, part);
        transaction->commit({"WRITE"});
    }

    /// Sorted.
    std::vector<int64_t> ids(table::SnapshotPtr snapshot = nullptr) {
        if (!snapshot) snapshot = table().latest();
        std::vector<int64_t> all;
        for (const Row& row : engine::collect_rows(*snapshot->read(engine, {snapshot->all_files(), {0}})))
            all.push_back(row[0].as_int());
        std::ranges::sort(all);
        return all;
    }

    engine::Engine engine;
    Properties settings;

private:
    std::string location_;
    std::shared_ptr<table::Format> format_;
};

using Ids = std::vector<int64_t>;

/// The class of the Error that `action` throws, or "".
inline std::string error_class_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.error_class();
    }
    return "";
}

class DeltaTest : public ::testing::Test {
protected:
    std::string log_file(int64_t version, std::string_view suffix = "json") const {
        return fmt("{}/_delta_log/{:020}.{}", location, version, suffix);
    }

    size_t parquet_files() const {
        return static_cast<size_t>(
            std::ranges::count_if(disk->list_recursively(location),
                                  [](const storage::Entry& entry) { return entry.path.ends_with(".snappy.parquet"); }));
    }

    ScratchFolder folder;
    std::string location = folder / "t";
    std::shared_ptr<storage::Storage> disk = storage::local_storage();
    Client client{location};
};

}  // namespace lochan::testing
