#include <gtest/gtest.h>

#include "iceberg/format.h"
#include "scratch_folder.h"

namespace lochan::iceberg {
namespace {

/// Two transactions that start from one snapshot of a table partitioned by its only column, with rows 1, 1 and 2.
class Race : public ::testing::Test {
protected:
    Race() {
        const auto creation =
            format_->create(folder_.path(), {.schema = {{"n", TypeKind::Int}}, .partitioning = {{.source = {"n"}}}});
        append(*creation, {{1}, {1}, {2}});
        const table::SnapshotPtr base = creation->commit({"CREATE TABLE"});
        winner = format_->open(folder_.path())->begin(base);
        loser = format_->open(folder_.path())->begin(base);
    }

    static void append(table::Transaction& transaction, std::vector<Row> rows) {
        const auto source =
            engine::source_of_rows({TypeKind::Int}, std::make_shared<std::vector<Row>>(std::move(rows)));
        transaction.add(transaction.write(*source, {}));
    }

    static table::Files read(table::Transaction& transaction, int n) {
        return transaction.read_files(table::Predicate::in({0}, {n}));
    }

    /// The loser's error class, or the number of rows after both.
    std::string outcome() {
        winner->commit({"MERGE"});
        const table::CommitResult result = loser->try_commit({"MERGE"});
        if (result.error) return result.error->error_class();
        return std::to_string(
            engine::collect_rows(*result.snapshot->read(engine_, {result.snapshot->all_files(), {0}})).size());
    }

private:
    testing::ScratchFolder folder_;
    engine::Engine engine_;
    std::shared_ptr<table::Format> format_ = make_format({storage::local_storage(), &engine_});

protected:
    std::unique_ptr<table::Transaction> winner;
    std::unique_ptr<table::Transaction> loser;
};

TEST_F(Race, SeparatePartitionsDoNotConflict) {
    winner->remove(read(*winner, 2));
    loser->mask(read(*loser, 1).at(0), std::vector<uint64_t>{0});
    EXPECT_EQ(outcome(), "1");
}

TEST_F(Race, ARewriteWouldBringBackMaskedRows) {
    winner->mask(read(*winner, 1).at(0), std::vector<uint64_t>{0});
    loser->remove(read(*loser, 1));
    append(*loser, {{1}, {1}});
    loser->set_rearranges_only();
    EXPECT_EQ(outcome(), "ICEBERG_CONCURRENT_DELETE_DELETE");
}

TEST_F(Race, NewRowsConflictWithAReadOfThem) {
    append(*winner, {{3}});
    EXPECT_TRUE(read(*loser, 3).empty());
    append(*loser, {{3}});
    EXPECT_EQ(outcome(), "ICEBERG_CONCURRENT_APPEND");
}

TEST_F(Race, AnAppendDoesNotFollowAReplacementWithOtherColumns) {
    winner->replace({.schema = {{"s", TypeKind::String}}});
    append(*loser, {{3}});
    EXPECT_EQ(outcome(), "ICEBERG_CONCURRENT_METADATA_CHANGE");
}

}  // namespace
}  // namespace lochan::iceberg
