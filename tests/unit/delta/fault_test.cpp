#include "delta/fixture.h"

namespace lochan::testing {
namespace {

using Outcome = table::CommitResult::Outcome;

enum class Fault : uint8_t {
    /// One call fails without effect.
    Refused,
    /// One call takes effect and then reports failure.
    AnswerLost,
    /// From one call on, everything fails: the process is as good as dead.
    Crash,
    CrashAfterEffect,
};

/// Fails the nth call to the local disk.
class FaultyStorage final : public storage::Storage {
public:
    void arm(Fault fault, int call) {
        fault_ = fault;
        countdown_ = call;
    }
    bool has_struck() const { return countdown_ < 0; }

    std::optional<storage::Entry> stat(const std::string& path) override {
        return guarded([&] { return disk_->stat(path); });
    }
    std::vector<storage::Entry> list(const std::string& folder) override {
        return guarded([&] { return disk_->list(folder); });
    }
    std::unique_ptr<storage::Reader> open(const std::string& path) override {
        return guarded([&] { return disk_->open(path); });
    }
    std::unique_ptr<storage::Writer> create(const std::string& path) override {
        return guarded([&] { return disk_->create(path); });
    }
    bool create_if_absent(const std::string& path, std::string_view bytes) override {
        return guarded([&] { return disk_->create_if_absent(path, bytes); });
    }
    void replace(const std::string& path, std::string_view bytes) override {
        guarded([&] { return disk_->replace(path, bytes), true; });
    }
    void remove(const std::string& path) override {
        guarded([&] { return disk_->remove(path), true; });
    }
    void rename(const std::string& from, const std::string& to) override {
        guarded([&] { return disk_->rename(from, to), true; });
    }
    std::string engine_path(const std::string& path) override { return disk_->engine_path(path); }

private:
    template <class Call>
    std::invoke_result_t<Call> guarded(Call call) {
        const int left = countdown_--;
        if (left > 0 || (left < 0 && fault_ < Fault::Crash)) return call();
        if (left == 0 && (fault_ == Fault::AnswerLost || fault_ == Fault::CrashAfterEffect)) call();
        fail("INJECTED_FAULT", "The test broke this call.");
    }

    std::shared_ptr<storage::Storage> disk_ = storage::local_storage();
    Fault fault_ = Fault::Refused;
    std::atomic<int> countdown_ = INT32_MAX;
};

/// Masks a row and adds one, in a commit that is followed by a checkpoint. Nothing if it throws.
std::optional<Outcome> try_change(const Client& client) try {
    const auto transaction = client.begin();
    transaction->mask(transaction->read_files({}).at(0), std::array<uint64_t, 1>{0});
    Client::stage_ids(*transaction, {3});
    return transaction->try_commit({"UPDATE"}).outcome;
} catch (const Error&) {
    return std::nullopt;
}

class Faults : public ::testing::TestWithParam<Fault> {};

TEST_P(Faults, LeaveTheOldTableOrTheNewAndNeverLie) {
    std::set<std::optional<Outcome>> outcomes;
    for (int call = 0;; ++call) {
        SCOPED_TRACE(call);
        const ScratchFolder folder;
        const Client setup(folder.path());
        setup.create({{"delta.enableDeletionVectors", "true"}, {"delta.checkpointInterval", "2"}});
        setup.append({1, 2});

        const auto storage = std::make_shared<FaultyStorage>();
        storage->arm(GetParam(), call);
        const std::optional<Outcome> outcome = try_change(Client(folder.path(), storage));
        outcomes.insert(outcome);

        Client survivor(folder.path());
        const Ids found = survivor.ids();
        const bool changed = found == Ids{2, 3};
        ASSERT_TRUE(changed || found == (Ids{1, 2}));
        if (outcome != Outcome::Unknown) {
            ASSERT_EQ(changed, outcome == Outcome::Committed);
        }
        survivor.append({9});
        ASSERT_EQ(Client(folder.path()).ids().size(), 3U);
        if (!storage->has_struck()) break;
    }
    EXPECT_TRUE(outcomes.contains(std::nullopt));
    EXPECT_TRUE(outcomes.contains(Outcome::Committed));
    EXPECT_EQ(outcomes.contains(Outcome::Unknown), GetParam() != Fault::AnswerLost);
}

INSTANTIATE_TEST_SUITE_P(EachCall, Faults,
                         ::testing::Values(Fault::Refused, Fault::AnswerLost, Fault::Crash, Fault::CrashAfterEffect));

TEST_F(DeltaTest, AnUnknownOutcomeKeepsItsFiles) {
    client.create();
    for (int call = 0; call < 20; ++call) {
        const auto storage = std::make_shared<FaultyStorage>();
        const Client writer(location, storage);
        auto transaction = writer.begin();
        Client::stage_ids(*transaction, {1});
        storage->arm(Fault::Refused, call);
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
