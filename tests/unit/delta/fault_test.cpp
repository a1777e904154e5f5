// tests/unit/session/fault_test.cpp breaks every step of every commit.

#include "delta/fixture.h"
#include "faulty_storage.h"

namespace lochan::testing {
namespace {

TEST_F(DeltaTest, AnUnknownOutcomeKeepsItsFiles) {
    client.create();
    for (int call = 0; call < 40; ++call) {
        const auto storage = std::make_shared<FaultyStorage>();
        const Client writer(location, storage);
        auto transaction = writer.begin();
        Client::stage_ids(*transaction, {1});
        storage->arm(Fault::Error, call);
        const std::string error_class = error_class_of([&] { transaction->commit({"WRITE"}); });
        transaction.reset();
        if (error_class == "COMMIT_STATE_UNKNOWN") break;
        ASSERT_EQ(parquet_files(), 0U) << "a commit that surely failed cleans up";
    }
    EXPECT_EQ(parquet_files(), 1U);
    EXPECT_EQ(client.ids(), Ids{});
}

}  // namespace
}  // namespace lochan::testing
