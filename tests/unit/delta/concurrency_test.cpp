#include <thread>

#include "delta/fixture.h"

namespace lochan::testing {
namespace {

using table::Predicate;

std::string conflict_of(table::Transaction& transaction) {
    return error_class_of([&] { transaction.commit({"TEST"}); });
}

std::unique_ptr<table::Transaction> overwrite(const Client& client, int part, int64_t id) {
    auto transaction = client.begin();
    transaction->remove(transaction->read_files(Predicate::in({1}, {part})));
    Client::stage_ids(*transaction, {id}, part);
    return transaction;
}

std::unique_ptr<table::Transaction> mask_row(const Client& client, uint64_t position) {
    auto transaction = client.begin();
    transaction->mask(transaction->read_files({}).at(0), std::span(&position, 1));
    return transaction;
}

std::unique_ptr<table::Transaction> compact(Client& client) {
    auto transaction = client.begin();
    transaction->set_rearranges_only();
    transaction->remove(transaction->base()->all_files());
    Client::stage_ids(*transaction, client.ids());
    return transaction;
}

TEST_F(DeltaTest, AppendsNeverFailForEachOther) {
    constexpr int64_t kWriters = 4;
    constexpr int64_t kEach = 12;
    client.create({{"delta.enableRowTracking", "true"}, {"delta.enableInCommitTimestamps", "true"}});
    {
        std::vector<std::jthread> writers;
        for (int64_t writer = 0; writer < kWriters; ++writer) {
            writers.emplace_back([&, writer] {
                const Client own(location);
                for (int64_t i = 0; i < kEach; ++i) own.append({writer * kEach + i});
            });
        }
    }
    Ids expected(kWriters * kEach);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(Client(location).ids(), expected);

    const auto snapshot = client.table().latest();
    Ids row_ids;
    for (const Row& row :
         engine::collect_rows(*snapshot->read(client.engine, {.files = snapshot->all_files(), .with_lineage = true}))) {
        row_ids.push_back(row[0].as_int());
    }
    std::ranges::sort(row_ids);
    EXPECT_EQ(row_ids, expected);
    const auto history = client.table().history({});
    EXPECT_EQ(std::ranges::adjacent_find(history, std::less_equal(), &table::HistoryEntry::timestamp_ms),
              history.end());
}

TEST_F(DeltaTest, OfTwoOverlappingOverwritesOneFails) {
    client.create();
    const Client other(location);
    auto slow = overwrite(client, 1, 10);
    const auto apart = overwrite(client, 2, 30);
    overwrite(other, 1, 20)->commit({"WRITE"});
    EXPECT_EQ(conflict_of(*slow), "DELTA_CONCURRENT_APPEND");
    EXPECT_EQ(conflict_of(*apart), "");
    slow.reset();
    EXPECT_EQ(client.ids(), (Ids{20, 30}));
    EXPECT_EQ(parquet_files(), 2U);
}

TEST_F(DeltaTest, OptimizeDoesNotBringMaskedRowsBack) {
    client.create({{"delta.enableDeletionVectors", "true"}});
    client.append({1, 2, 3});
    const auto optimize = compact(client);
    mask_row(client, 0)->commit({"DELETE"});
    EXPECT_EQ(conflict_of(*optimize), "DELTA_CONCURRENT_DELETE_DELETE");

    const auto deletion = mask_row(client, 1);
    compact(client)->commit({"OPTIMIZE"});
    EXPECT_EQ(conflict_of(*deletion), "DELTA_CONCURRENT_DELETE_READ");
    EXPECT_EQ(client.ids(), (Ids{2, 3}));
}

TEST_F(DeltaTest, OptimizeAndAppendsPassEachOther) {
    client.create();
    client.append({1});
    const auto optimize = compact(client);
    client.append({2});
    EXPECT_EQ(conflict_of(*optimize), "");
    EXPECT_EQ(client.ids(), (Ids{1, 2}));
}

TEST_F(DeltaTest, WriteSerializableLetsBlindAppendsPass) {
    client.create({{"delta.isolationLevel", "WriteSerializable"}});
    const auto slow = overwrite(client, 0, 1);
    client.append({2});
    EXPECT_EQ(conflict_of(*slow), "");
}

TEST_F(DeltaTest, AChangeOfMetadataStopsWriters) {
    client.create();
    const auto write = client.begin();
    Client::stage_ids(*write, {1});
    const auto alter = client.begin();
    table::Metadata metadata = alter->metadata();
    metadata.comment = "new";
    alter->set_metadata(metadata);
    alter->commit({"ALTER"});
    EXPECT_EQ(conflict_of(*write), "DELTA_METADATA_CHANGED");
}

TEST_F(DeltaTest, ABatchIsCommittedOnce) {
    client.create();
    const std::array twins{client.begin(), client.begin()};
    for (const auto& twin : twins) twin->set_transaction_id("job", 4);
    EXPECT_EQ(conflict_of(*twins[0]), "");
    EXPECT_EQ(conflict_of(*twins[1]), "DELTA_CONCURRENT_TRANSACTION");
    EXPECT_EQ(Client(location).table().latest()->transaction_id("job"), 4);
}

TEST_F(DeltaTest, ATableIsCreatedOnce) {
    const auto slow = client.format().create(location, {.schema = {{"x", TypeKind::Int}}});
    Client(location).create();
    EXPECT_EQ(conflict_of(*slow), "DELTA_PROTOCOL_CHANGED");
}

TEST_F(DeltaTest, ATableThatWasMadeAnewIsNoticed) {
    client.create();
    client.append({1});
    const auto stale = client.begin();
    disk->remove_recursively(location);
    const Client other(location);
    other.create();
    other.append({2});
    EXPECT_EQ(conflict_of(*stale), "DELTA_METADATA_CHANGED");
    EXPECT_EQ(client.ids(), Ids{2});
}

}  // namespace
}  // namespace lochan::testing
