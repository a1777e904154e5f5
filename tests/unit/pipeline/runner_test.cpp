#include <gtest/gtest.h>

#include <random>

#include "fault_trial.h"
#include "pipeline/run.h"
#include "scratch_folder.h"

namespace lochan::pipeline {
namespace {

constexpr std::string_view kDefinition = R"(
    CREATE STREAMING TABLE bronze AS
    SELECT * FROM STREAM read_files('landing', schema => 'id INT, shop INT, amount INT');
    CREATE STREAMING TABLE silver (
      CONSTRAINT small EXPECT (amount < 8),
      CONSTRAINT positive EXPECT (amount > 0) ON VIOLATION QUARANTINE
    ) AS SELECT * FROM STREAM(bronze) WHERE id % 7 <> 0;
    CREATE MATERIALIZED VIEW placed AS SELECT id, amount, city FROM silver JOIN shops USING (shop);
    CREATE MATERIALIZED VIEW totals AS SELECT city, count(*) AS n, {}(amount) AS amount FROM placed GROUP BY city;
    CREATE MATERIALIZED VIEW ids (CONSTRAINT once UNIQUE (id) ON VIOLATION DROP ROW) AS SELECT id, amount FROM silver;
    CREATE CHECK agree AS SELECT 1 WHERE (SELECT sum(n) FROM totals) <> (SELECT count(*) FROM placed))";

/// Calls back before the first commit to a table that reaches the disk.
class Interrupting final : public storage::Storage {
public:
    Interrupting(std::string table, std::function<void()> action)
        : table_(std::move(table)), action_(std::move(action)) {}

    bool create_if_absent(const std::string& path, std::string_view bytes) override {
        if (action_ && path.find("/default/" + table_ + '/') != std::string::npos) std::exchange(action_, {})();
        return disk_->create_if_absent(path, bytes);
    }
    std::optional<storage::Entry> stat(const std::string& path) override { return disk_->stat(path); }
    std::vector<storage::Entry> list(const std::string& folder) override { return disk_->list(folder); }
    std::unique_ptr<storage::Reader> open(const std::string& path) override { return disk_->open(path); }
    std::unique_ptr<storage::Writer> create(const std::string& path) override { return disk_->create(path); }
    void replace(const std::string& path, std::string_view bytes) override { disk_->replace(path, bytes); }
    void remove(const std::string& path) override { disk_->remove(path); }
    void rename(const std::string& from, const std::string& to) override { disk_->rename(from, to); }
    std::string engine_path(const std::string& path) override { return path; }

private:
    std::shared_ptr<storage::Storage> disk_ = storage::local_storage();
    std::string table_;
    std::function<void()> action_;
};

class Runner : public ::testing::TestWithParam<std::string> {
protected:
    Runner() {
        put("spark-pipeline.yml", fmt("name: test\nstorage: s\nlibraries:\n  - glob: {{include: code.sql}}\n"
                                      "configuration:\n  spark.sql.sources.default: {}\n",
                                      GetParam()));
        define("sum");
        land("1,1,5\n2,2,-1\nx,1,1\n");
        sql(fmt("CREATE TABLE shops USING {} AS SELECT * FROM VALUES (1, 'a'), (2, 'b') t(shop, city)", GetParam()));
    }

    void put(std::string_view name, std::string_view text) const {
        storage::local_storage()->replace(folder_ / name, text);
    }
    void define(std::string_view aggregate) const { put("code.sql", fmt(kDefinition, aggregate)); }
    void land(const std::string& records) { put(fmt("landing/{}.csv", ++files_), "id,shop,amount\n" + records); }

    Site site(std::shared_ptr<storage::Storage> storage = nullptr, std::string_view lake = "lake") const {
        return {folder_.path(), folder_ / lake, std::move(storage)};
    }

    void sql(std::string_view script, std::string_view lake = "lake") const {
        session::Session session({.lake = folder_ / lake});
        testing::run_statements(session, script);
    }

    std::string tables(std::string_view lake = "lake") const {
        session::Session session({.lake = folder_ / lake});
        std::string text;
        for (const char* name :
             {"bronze", "bronze_quarantine", "silver", "silver_quarantine", "placed", "totals", "ids"}) {
            text += testing::answer(session, fmt("TABLE {}", name));
        }
        return text;
    }

    Report run_and_balance(const Site& where, const RunOptions& options = {}) const {
        Report report = run(where, options);
        EXPECT_EQ(report.error, "");
        for (const TableReport& table : report.tables) {
            if (!table.update) continue;
            for (const FlowReport& flow : table.update->flows) {
                EXPECT_EQ(join(ledger::imbalances(flow.ledger.value()), "; "), "") << table.name;
            }
        }
        return report;
    }

    /// What one run makes of the same inputs in an empty lake.
    std::string tables_of_a_full_run() const {
        std::filesystem::remove_all(folder_ / "full");
        sql(fmt("CREATE TABLE shops AS SELECT * FROM {}.`{}`", GetParam(), folder_ / "lake/default/shops"), "full");
        run_and_balance(site(nullptr, "full"));
        return tables("full");
    }

    /// A run that dies just before it commits this table.
    void run_until(const std::string& table) const {
        const auto die = [] { fail("KILLED", "The run ends here."); };
        const Report report = run(site(std::make_shared<Interrupting>(table, die)));
        ASSERT_EQ(report.state, RunState::Interrupted) << report.error;
    }

    testing::ScratchFolder folder_;
    int files_ = 0;
};

TEST_P(Runner, IncrementalRunsEqualAFullRunOverRandomInputsChangesAndKills) {
    const char* rounds = std::getenv("LOCHAN_PIPELINE_ROUNDS");
    std::mt19937 random(GetParam().size());
    const auto pick = [&](int count) { return static_cast<int>(random() % static_cast<unsigned>(count)); };
    const auto cell = [&](int count) {
        return pick(12) == 0 ? (pick(2) == 0 ? "" : "bad") : std::to_string(pick(count) - 1);
    };
    std::set<RunState> endings;
    run_and_balance(site());
    for (int round = 0; round < (rounds == nullptr ? 16 : std::stoi(rounds)); ++round) {
        SCOPED_TRACE(fmt("round {}", round));
        std::string records;
        for (int count = pick(12); count > 0; --count) records += fmt("{},{},{}\n", cell(40), cell(6), cell(12));
        land(records);
        switch (pick(10)) {
            case 0: sql(fmt("INSERT INTO shops VALUES ({}, 'c{}')", pick(5), pick(2))); break;
            case 1: sql(fmt("DELETE FROM shops WHERE shop = {}", pick(5))); break;
            case 2: sql("OPTIMIZE bronze; OPTIMIZE silver; OPTIMIZE placed"); break;
            case 3: sql(fmt("DELETE FROM placed WHERE amount = {}", pick(9))); break;
            case 4: define(pick(2) == 0 ? "sum" : "max"); break;
            default: break;
        }
        const RunOptions some{.refresh = {"bronze", "silver"}};
        const RunOptions again{.full_refresh = {pick(2) == 0 ? "bronze" : "silver"}};
        if (const int choice = pick(8); choice < 2) run_and_balance(site(), choice == 0 ? some : again);

        for (int kills = pick(3); kills > 0; --kills) {
            const auto storage = std::make_shared<testing::FaultyStorage>();
            // Half of them strike once the run has begun to commit.
            const auto arm = [&, step = pick(14)](const Report& report) {
                if (report.state == RunState::Committing) storage->arm(testing::Fault::PowerLoss, step);
            };
            const bool is_late = pick(2) == 0;
            if (!is_late) storage->arm(testing::Fault::PowerLoss, pick(30));
            endings.insert(run(site(storage), is_late ? RunOptions{.progress = arm} : RunOptions()).state);
            storage->recover();
        }
        run_and_balance(site());
        if (pick(4) == 0) {
            undo(site());
            run_and_balance(site());
        }
        ASSERT_EQ(tables(), tables_of_a_full_run());
        EXPECT_TRUE(is_idle(site()));
    }
    EXPECT_TRUE(endings.contains(RunState::Failed) && endings.contains(RunState::Interrupted));
}

TEST_P(Runner, AnInterruptedCommitIsFinishedWithoutItsInputs) {
    run_and_balance(site());
    const std::string before = tables();
    land("3,1,4\n4,2,-4\n");
    const std::string after = tables_of_a_full_run();
    run_until("placed");
    ASSERT_NE(tables(), after);
    std::filesystem::remove(folder_ / "landing/2.csv");
    EXPECT_EQ(run_and_balance(site()).warnings.at(0).kind, "recovery");
    EXPECT_EQ(tables(), after);
    undo(site());
    EXPECT_EQ(tables(), before);
}

TEST_P(Runner, AnUndoThatIsTriedAgainGoesNoFurtherBack) {
    run_and_balance(site());
    const std::string before = tables();
    land("3,1,4\n");
    run_and_balance(site());
    EXPECT_THROW(undo(site(std::make_shared<Interrupting>("placed", [] { fail("KILLED", "It ends here."); }))), Error);
    EXPECT_EQ(undo(site()).undone_run, 2);
    EXPECT_EQ(tables(), before);
}

TEST_P(Runner, ATableWrittenAfterAKillIsBroughtUpToDateAnew) {
    run_and_balance(site());
    for (const std::string table : {"silver", "silver_quarantine", "totals"}) {
        SCOPED_TRACE(table);
        land("3,1,4\n4,2,-4\n");
        run_until(table);
        sql(fmt("ALTER TABLE {} SET TBLPROPERTIES (note = 'mine')", table));
        run_and_balance(site());
        EXPECT_EQ(tables(), tables_of_a_full_run());
    }
}

TEST_P(Runner, AWriterBetweenTwoCommitsLosesNothing) {
    run_and_balance(site());
    land("3,1,4\n");
    const auto write = [&] { sql("INSERT INTO silver VALUES (99, 1, 1)"); };
    run_and_balance(site(std::make_shared<Interrupting>("silver", write)));
    session::Session session({.lake = folder_ / "lake"});
    EXPECT_EQ(testing::answer(session, "SELECT id FROM placed"), "STRUCT<id: INT>: 1, 3, 99\n");
}

TEST_P(Runner, AWriterDuringTheRunFailsItAndACancelledRunLeavesNothing) {
    run_and_balance(site());
    const std::string before = tables();
    land("3,1,4\n");
    const auto write = [&](const Report& report) {
        if (report.state == RunState::Committing) sql("ALTER TABLE totals SET TBLPROPERTIES (note = 'mine')");
    };
    EXPECT_TRUE(run(site(), {.progress = write}).error.starts_with("[PIPELINE_CONCURRENT_WRITE]"));

    std::stop_source stop;
    const auto cancel = [&](const Report& report) {
        if (report.tables.at(2).state != TableState::Running) return;
        EXPECT_EQ(past_runs(site(), 1).at(0).state, RunState::Running);
        stop.request_stop();
    };
    EXPECT_TRUE(run(site(), {.progress = cancel, .stop = stop.get_token()}).error.starts_with("[OPERATION_CANCELED]"));
    EXPECT_EQ(tables(), before);
}

INSTANTIATE_TEST_SUITE_P(Formats, Runner, ::testing::Values("delta", "iceberg"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace lochan::pipeline
