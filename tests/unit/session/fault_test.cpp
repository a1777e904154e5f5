// Breaks each step of each kind of commit, on both formats and on the catalog's own files.

#include "fault_trial.h"
#include "scratch_folder.h"
#include "table/table.h"

namespace lochan::testing {
namespace {

using session::Session;

struct FaultCase {
    std::string name;
    /// In both, FORMAT is the format, MASKS the properties that turn on deletion masks, and SCRATCH a folder.
    std::string preparation;
    std::string statement;
    std::string format;
    /// False for a statement that may fail after its change has taken effect.
    bool errors_change_nothing = true;
};

void PrintTo(const FaultCase& each, std::ostream* out) { *out << each.statement; }  // NOLINT(*-identifier-naming)

std::string table_with(std::string_view properties = "'a' = 'b'") {
    return fmt(
        "CREATE TABLE t (id INT, p INT) USING FORMAT PARTITIONED BY (p) TBLPROPERTIES ({});"
        "INSERT INTO t VALUES (1, 1), (2, 1), (3, 2); INSERT INTO t VALUES (4, 1);",
        properties);
}

std::vector<FaultCase> cases_of_both_formats() {
    const std::string plain = table_with();
    const std::string masked = table_with("MASKS");
    const std::string merge =
        "MERGE INTO t USING (VALUES (1, 3), (3, 0), (9, 2)) s(id, p) ON t.id = s.id WHEN MATCHED AND s.p = 0 THEN "
        "DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
    return {
        {"Create", "", "CREATE TABLE t (id INT) USING FORMAT"},
        {"CreateAsSelect", "",
         "CREATE TABLE t USING FORMAT PARTITIONED BY (p) AS SELECT id, id % 2 AS p FROM range(4)"},
        {"Replace", plain, "CREATE OR REPLACE TABLE t USING FORMAT AS SELECT 'x' AS other"},
        {"Append", plain, "INSERT INTO t VALUES (5, 1), (6, 3)"},
        {"Overwrite", plain, "INSERT OVERWRITE t VALUES (5, 1)"},
        {"OverwritePartition", plain, "INSERT OVERWRITE t PARTITION (p = 1) VALUES (5)"},
        {"CopyInto", plain + "CREATE TABLE f USING parquet LOCATION 'SCRATCH/f' AS SELECT 7 AS id, 1 AS p",
         "COPY INTO t FROM 'SCRATCH/f' FILEFORMAT = PARQUET"},
        {"Delete", plain, "DELETE FROM t WHERE id = 1"},
        {"DeleteByMask", masked, "DELETE FROM t WHERE id = 1"},
        {"Update", plain, "UPDATE t SET id = id + 10 WHERE id <> 2"},
        {"UpdateByMask", masked, "UPDATE t SET id = id + 10 WHERE id <> 2"},
        {"Merge", plain, merge},
        {"MergeByMask", masked, merge},
        {"Truncate", plain, "TRUNCATE TABLE t"},
        {"AddColumn", plain, "ALTER TABLE t ADD COLUMN more STRING"},
        {"SetProperty", plain, "ALTER TABLE t SET TBLPROPERTIES ('a' = 'c')"},
        {"Optimize", masked + "DELETE FROM t WHERE id = 1", "OPTIMIZE t"},
        {"Restore", plain + "DELETE FROM t WHERE id < 4", "RESTORE TABLE t TO VERSION AS OF PREVIOUS"},
        {"Drop", plain, "DROP TABLE t", "", false},
    };
}

std::vector<FaultCase> fault_cases() {
    const std::string plain = table_with();
    const std::string append = "INSERT INTO t VALUES (5, 1)";
    const std::string view = "CREATE VIEW t AS SELECT 1 AS id";
    std::vector<FaultCase> cases = {
        {"Checkpoint", table_with("'delta.checkpointInterval' = '3'"), append, "delta"},
        {"AfterCheckpoint", table_with("'delta.checkpointInterval' = '2'"), append, "delta"},
        {"ChangeFeed", table_with("'delta.enableChangeDataFeed' = 'true'"), "UPDATE t SET id = 0 WHERE id = 1",
         "delta"},
        {"Constraint", plain, "ALTER TABLE t ADD CONSTRAINT small CHECK (id < 9)", "delta"},
        {"Clone", plain, "CREATE TABLE u SHALLOW CLONE t", "delta"},
        {"Rename", plain, "ALTER TABLE t RENAME TO u", "delta", false},
        {"ForgetMetadata",
         table_with("'write.metadata.delete-after-commit.enabled' = 'true', "
                    "'write.metadata.previous-versions-max' = '1'"),
         append, "iceberg"},
        {"MergeManifests", table_with("'commit.manifest.min-count-to-merge' = '2'"), append, "iceberg"},
        {"RewriteManifests", plain, "CALL system.rewrite_manifests('default.t')", "iceberg"},
        {"Vectors", table_with("'format-version' = '3', MASKS"), "DELETE FROM t WHERE id = 1", "iceberg"},
        {"Branch", plain, "ALTER TABLE t CREATE BRANCH audit", "iceberg"},
        {"Partitioning", plain, "ALTER TABLE t ADD PARTITION FIELD bucket(2, id)", "iceberg"},
        {"Append", plain, "INSERT INTO t VALUES (5, 1), (6, 3)", "parquet", false},
        {"Overwrite", plain, "INSERT OVERWRITE t VALUES (5, 1), (6, 3)", "parquet", false},
        {"OverwritePartition", plain, "INSERT OVERWRITE t PARTITION (p = 1) VALUES (5)", "csv", false},
        {"Create", "", view, "view", false},
        {"Replace", view, "CREATE OR REPLACE VIEW t AS SELECT 2 AS id", "view", false},
        {"Rename", view, "ALTER VIEW t RENAME TO u", "view", false},
        {"Drop", view, "DROP VIEW t", "view", false},
    };
    for (FaultCase each : cases_of_both_formats()) {
        for (const char* format : {"delta", "iceberg"}) {
            each.format = format;
            cases.push_back(each);
        }
    }
    return cases;
}

std::string spell_out(std::string script, const std::string& format, const std::string& folder) {
    script = replace_all(script, "MASKS",
                         format == "delta" ? "'delta.enableDeletionVectors' = 'true'"
                                           : "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = "
                                             "'merge-on-read', 'write.merge.mode' = 'merge-on-read'");
    return replace_all(replace_all(script, "USING FORMAT", "USING " + format), "SCRATCH", folder);
}

/// The rows, and for a table with a log also its definition and the length of its history.
std::string look_at_tables(Session& session, const std::string& format) {
    std::string seen = answer(session, "SELECT * FROM t") + answer(session, "SELECT * FROM u");
    const auto table = format == "delta" || format == "iceberg" ? session.find_table({"t"}) : nullptr;
    if (!table) return seen;
    const table::SnapshotPtr latest = table->latest();
    const table::Metadata& metadata = latest->metadata();
    const auto refs = table->metadata_table("refs");
    return seen + fmt("{} commits, {} files, a = {}, {} constraints, {} partition fields, {} refs",
                      table->history({}).size(), latest->all_files().size(),
                      lookup(metadata.properties, "a").value_or(""), metadata.constraints.size(),
                      metadata.partitioning.size(), refs ? refs->rows.size() : 0);
}

class CommitFaults : public ::testing::TestWithParam<FaultCase> {};

TEST_P(CommitFaults, LeaveTheOldStateOrTheNew) {
    const FaultCase& each = GetParam();
    const ScratchFolder folder;
    std::string statement = spell_out(each.statement, each.format, folder.path());
    const Trial trial{folder.path(), [&](Session& session) { run_statements(session, statement); },
                      [&](Session& session) { return look_at_tables(session, each.format); },
                      each.errors_change_nothing};
    Session session(trial.config());
    run_statements(session, spell_out(each.preparation, each.format, folder.path()));
    if (statement.ends_with("PREVIOUS")) {
        const int64_t previous = session.find_table({"t"})->history({}).at(1).version;
        statement = replace_all(statement, "PREVIOUS", std::to_string(previous));
    }

    FaultRuns runs(trial);
    ASSERT_NE(runs.before(), runs.after());
    runs.run_all();
}

INSTANTIATE_TEST_SUITE_P(Each, CommitFaults, ::testing::ValuesIn(fault_cases()),
                         [](const auto& each) { return each.param.format + each.param.name; });

class VacuumFaults : public ::testing::TestWithParam<std::string> {};

TEST_P(VacuumFaults, KeepTheRowsAndCanBeFinished) {
    const ScratchFolder folder;
    const auto count_files = [&] {
        return std::ranges::count_if(storage::local_storage()->list_recursively(folder.path()), [](const auto& file) {
            return file.path.ends_with(".parquet") && file.path.find("/_delta_log/") == std::string::npos;
        });
    };
    Trial trial{folder.path(),
                [](Session& session) {
                    session.set("spark.databricks.delta.retentionDurationCheck.enabled", "false");
                    run_statements(session, "VACUUM t RETAIN 0 HOURS");
                },
                [](Session& session) { return answer(session, "SELECT * FROM t"); }};
    Session session(trial.config());
    run_statements(session, spell_out(table_with("MASKS") + "DELETE FROM t WHERE id = 1; OPTIMIZE t", GetParam(), ""));
    ASSERT_GT(count_files(), 2);

    FaultRuns runs(trial);
    EXPECT_EQ(runs.after(), "STRUCT<id: INT, p: INT>: 2 1, 3 2, 4 1\n");
    EXPECT_EQ(count_files(), 2);
    runs.run_all();
}

INSTANTIATE_TEST_SUITE_P(Each, VacuumFaults, ::testing::Values("delta", "iceberg"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace lochan::testing
