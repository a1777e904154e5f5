#include "delta/fixture.h"
#include "random_values.h"

namespace lochan::testing {
namespace {

using table::Predicate;

void expect_kept(const table::Snapshot& snapshot, table::ColumnPath& path, const Type& type, const Value& value) {
    if (type.is(TypeKind::Struct)) {
        for (size_t i = 0; i < type.children().size(); ++i) {
            path.push_back(i);
            expect_kept(snapshot, path, type.children()[i].type, value.is_null() ? Value() : value.items()[i]);
            path.pop_back();
        }
    } else if (!type.is_nested()) {
        const Predicate filter =
            value.is_null() ? Predicate{Predicate::Kind::IsNull, path} : Predicate::in(path, {value});
        EXPECT_EQ(snapshot.files(filter).size(), 1U) << type.to_string();
    }
}

TEST_F(DeltaTest, StatisticsNeverSkipAFileThatHoldsTheValue) {
    for (uint64_t seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(seed);
        RandomValues random(seed);
        const Schema schema = random.schema(6);
        const std::vector<Row> rows = random.rows(schema, 1 + random.below(4));
        const auto transaction = client.format().create(
            location, {.schema = schema, .properties = {{"delta.columnMapping.mode", seed % 2 == 0 ? "name" : "id"}}});
        Client::stage(*transaction, rows);
        const auto snapshot = transaction->snapshot();
        for (const Row& row : rows) {
            table::ColumnPath path;
            expect_kept(*snapshot, path, Type::structure(schema), Value::list(row));
        }
        EXPECT_EQ(
            engine::collect_rows(*snapshot->read(client.engine, {snapshot->all_files(), snapshot->all_columns()})),
            rows);
    }
}

TEST_F(DeltaTest, StatisticsSkipFilesOfEachType) {
    const Type point = Type::structure({{"x", TypeKind::Double}});
    const Schema schema{{"s", TypeKind::String},
                        {"d", Type::decimal(30, 2)},
                        {"p", point},
                        {"t", TypeKind::Timestamp},
                        {"day", TypeKind::Date}};
    const auto transaction = client.format().create(location, {.schema = schema});
    Client::stage(*transaction, {{std::string(50, 'm'), Int128{150}, Value::list({1.5}), 1500, 3}});
    const auto snapshot = transaction->snapshot();
    const auto files_above = [&](table::ColumnPath column, Value limit) {
        return snapshot->files(Predicate::compare(Predicate::Kind::Greater, std::move(column), std::move(limit)))
            .size();
    };
    EXPECT_EQ(files_above({0}, "n"), 0U);
    EXPECT_EQ(files_above({1}, Int128{150}), 0U);
    EXPECT_EQ(files_above({2, 0}, 1.5), 0U);
    EXPECT_EQ(files_above({3}, 3000), 0U);
    EXPECT_EQ(files_above({4}, 3), 0U);
}

TEST_F(DeltaTest, APatchedFileHasNewBoundsForItsNewValuesOnly) {
    const auto transaction =
        client.format().create(location, {.schema = {{"a", TypeKind::Long}, {"b", TypeKind::String}}});
    Client::stage(*transaction, {{1, "x"}, {2, "y"}});
    const table::Files old = transaction->read_files({});
    const table::FilePtr patched = transaction->patch(*old[0], std::array<size_t, 1>{1}, std::array{Row{1, "z"}});
    ASSERT_TRUE(patched);
    transaction->remove(old);
    transaction->add({patched});
    const auto snapshot = transaction->commit({"UPDATE"});
    const auto ranges = snapshot->ranges(*patched, std::vector<table::ColumnPath>{{0}, {1}});
    EXPECT_EQ((Row{ranges[0].lower, ranges[0].upper, ranges[1].lower, ranges[1].upper}), (Row{1, 2, "x", "z"}));
    EXPECT_EQ(engine::collect_rows(*snapshot->read(client.engine, {{patched}, {0, 1}})),
              (std::vector<Row>{{1, "x"}, {2, "z"}}));
}

TEST_F(DeltaTest, OtherWritersBoundsAreNotTakenAsExact) {
    const Schema schema{{"x", TypeKind::Double}, {"t", TypeKind::Timestamp}, {"s", TypeKind::String}};
    client.format().create(location, {.schema = schema})->commit({"CREATE TABLE"});
    const std::string cut(32, 'a');
    disk->replace(log_file(1), R"({"add":{"path":"f","size":1,"partitionValues":{},"stats":"{\"maxValues\":)"
                               R"({\"x\":1.0,\"t\":\"1970-01-01T00:00:00.001Z\",\"s\":\")" +
                                   cut + R"(\"}}"}})");
    const auto snapshot = client.table().latest();
    EXPECT_EQ(snapshot->files(Predicate::in({0}, {std::nan("")})).size(), 1U);
    EXPECT_EQ(snapshot->files(Predicate::in({1}, {1999})).size(), 1U);
    EXPECT_EQ(snapshot->files(Predicate::in({2}, {cut + "z"})).size(), 1U);
    EXPECT_EQ(snapshot
                  ->files(Predicate::any_of(
                      {Predicate::in({0}, {2.0}), Predicate::in({1}, {2000}), Predicate::in({2}, {"b"})}))
                  .size(),
              0U);
}

}  // namespace
}  // namespace lochan::testing
