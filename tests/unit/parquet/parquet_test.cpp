#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.h"
#include "parquet/patch.h"
#include "parquet/scan.h"
#include "parquet/writer.h"
#include "random_values.h"
#include "scratch_folder.h"

namespace lochan::parquet {
namespace {

using Rows = std::vector<Row>;

class Parquet : public ::testing::Test {
protected:
    std::vector<WrittenFile> write_rows(const Rows& rows, WriteOptions options) {
        options.new_path = [&](const Row&) { return folder_ / fmt("a=[1]*/{}.parquet", random_uuid()); };
        const auto source = engine::source_of_rows(engine::types_of(options.schema), std::make_shared<Rows>(rows));
        return write(*storage_, *source, std::move(options));
    }

    Rows read_rows(Scan scan, const std::vector<WrittenFile>& files = {}) {
        for (const WrittenFile& file : files) scan.files.push_back({file.path});
        return engine::collect_rows(*read(engine_, *storage_, scan));
    }

    testing::ScratchFolder folder_;
    std::shared_ptr<storage::Storage> storage_ = storage::local_storage();
    engine::Engine engine_;
};

TEST_F(Parquet, TheEngineReadsBackAnyRows) {
    testing::RandomValues random(3);
    const std::vector<std::string> codecs = {"snappy", "zstd", "gzip", "uncompressed"};
    for (int i = 0; i < 60; ++i) {
        const Schema schema = random.schema(1 + random.below(4));
        const Rows rows = random.rows(schema, i % 20 == 0 ? 25000 : 1 + random.below(200));
        const auto files = write_rows(rows, {.schema = schema, .compression = codecs[i % 4]});
        ASSERT_TRUE(Type::structure(read_schema(*storage_, files.at(0).path)) == Type::structure(schema));
        ASSERT_TRUE(read_rows({schema}, files) == rows) << Type::structure(schema).to_string();
    }
}

TEST_F(Parquet, StatisticsAreExact) {
    testing::RandomValues random(4);
    for (int i = 0; i < 80; ++i) {
        const Schema schema = random.schema(1, 0);
        const Rows rows = random.rows(schema, 1 + random.below(100));
        std::multiset<Value> values;
        for (const Row& row : rows) values.insert(row[0]);
        const size_t nulls = values.erase(Value());
        const size_t nans = schema[0].type.is_floating() ? values.erase(Value(double{NAN})) : 0;
        const LeafStatistics leaf = write_rows(rows, {schema}).at(0).leaves.at(0);
        EXPECT_EQ(leaf.nulls, nulls);
        EXPECT_EQ(leaf.nans, nans);
        EXPECT_TRUE(leaf.min == (values.empty() ? Value() : *values.begin()));
        EXPECT_TRUE(leaf.max == (values.empty() ? Value() : *values.rbegin()));
    }
}

TEST_F(Parquet, PartitionsKeepTheirRowsInOrderWithinTheRowLimit) {
    const Schema schema = {{"key", TypeKind::Int}, {"n", TypeKind::Int}};
    Rows rows;
    for (int n = 0; n < 5000; ++n) rows.push_back({n % 3 == 0 ? Value() : Value(n % 3), n});
    const auto files = write_rows(rows, {.schema = schema, .partition_keys = {0}, .max_file_rows = 700});
    EXPECT_EQ(files.size(), 9U);
    Scan scan{schema};
    for (const WrittenFile& file : files) {
        EXPECT_LE(file.rows, 700U);
        scan.files.push_back({file.path, {{0, file.partition.at(0)}}});
    }
    std::ranges::sort(rows);
    EXPECT_TRUE(read_rows(scan) == rows);
}

TEST_F(Parquet, ColumnsAreFoundByIdWidenedAndFilled) {
    const auto field = [](const char* name, Type type, int id) { return Field{.name = name, .type = type, .id = id}; };
    const Schema before = {field("file_row_number", Type::structure({field("x", TypeKind::Int, 2)}), 1)};
    const Schema after = {
        field("b", Type::structure({field("x", TypeKind::Int, 3), field("y", TypeKind::Long, 2)}), 1)};
    const std::string old_file = write_rows({{Value::list({1})}, {Value::list({2})}}, {before}).at(0).path;
    const std::string new_file = write_rows({{Value::list({3, 4})}}, {after}).at(0).path;
    const Scan scan{after, {{old_file, {}, [](uint64_t row) { return row == 0; }}, {new_file}}, {{3, 9}}, true};
    EXPECT_TRUE(read_rows(scan) == (Rows{{Value::list({9, 2}), 0, 1}, {Value::list({3, 4}), 1, 0}}));
}

TEST_F(Parquet, APatchedFileHasJustTheChanges) {
    testing::RandomValues random(5);
    for (int i = 0; i < 20; ++i) {
        Schema schema = random.schema(4);
        const size_t column = random.below(4);
        schema[column].type = random.type(0);
        Rows rows = random.rows(schema, 1 + random.below(5000));
        const std::string ours = write_rows(rows, {schema}).at(0).path;
        // The engine's writer stands for any other: it has its own encodings, and here several row groups.
        const std::string foreign = folder_ / fmt("{}.parquet", i);
        engine::Query copy;
        copy.text = fmt("COPY (FROM read_parquet({}, hive_partitioning = false)) TO {} (ROW_GROUP_SIZE 2048)",
                        engine::string_sql(replace_all(ours, "[1]*", "*")), engine::string_sql(foreign));
        engine::collect_rows(*engine_.run(std::move(copy)));

        Rows changes;
        for (size_t row = 0; row < rows.size(); row += 1 + random.below(50)) {
            rows[row][column] = random.value(schema[column].type);
            changes.push_back({static_cast<int64_t>(row), rows[row][column]});
        }
        const Patch patch{i % 2 == 0 ? ours : foreign, {schema[column]}, changes, folder_ / random_uuid()};
        ASSERT_TRUE(can_patch(*storage_, patch.path, patch.columns));
        const WrittenFile patched = write_patched(engine_, *storage_, patch);
        ASSERT_TRUE(read_rows({schema}, {patched}) == rows) << Type::structure(schema).to_string();
        EXPECT_EQ(patched.leaves.at(0).nulls,
                  std::ranges::count(rows, Value(), [&](const Row& row) { return row[column]; }));
    }
}

TEST_F(Parquet, AFailedWriteLeavesNoFile) {
    const Schema schema = {{"n", TypeKind::Int, false}};
    EXPECT_THROW(write_rows({{1}, {2}, {3}, {4}, {5}, {Value()}}, {.schema = schema, .max_file_rows = 1}), Error);
    EXPECT_TRUE(storage_->list_recursively(folder_.path()).empty());
}

TEST_F(Parquet, ADamagedFooterIsAnErrorThatNamesTheFile) {
    const std::string whole = storage_->read_all(write_rows({{1}}, {{{"n", TypeKind::Int}}}).at(0).path);
    const std::string path = folder_ / "cut.parquet";
    for (size_t size = 0; size < whole.size(); size += 7) {
        storage_->replace(path, whole.substr(0, size));
        try {
            read_schema(*storage_, path);
            FAIL() << size;
        } catch (const Error& error) {
            EXPECT_NE(error.message().find(path), std::string::npos);
        }
    }
}

}  // namespace
}  // namespace lochan::parquet
