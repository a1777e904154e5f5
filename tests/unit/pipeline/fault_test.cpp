// Breaks each step of a run and of an undo, which commit to several tables.

#include "fault_trial.h"
#include "pipeline/run.h"
#include "scratch_folder.h"

namespace lochan::testing {
namespace {

using session::Session;

enum class PipelineWork : uint8_t { FirstRun, LaterRun, Undo };

void write_pipeline(const ScratchFolder& folder, const std::string& format) {
    const auto disk = storage::local_storage();
    disk->replace(folder / "spark-pipeline.yml",
                  fmt("name: p\nstorage: kept\nlibraries:\n  - glob:\n      include: tables.sql\n"
                      "configuration:\n  spark.sql.sources.default: {}\n",
                      format));
    disk->replace(folder / "tables.sql",
                  "CREATE STREAMING TABLE raw AS SELECT * FROM STREAM read_files('landing', schema => 'id INT');"
                  "CREATE MATERIALIZED VIEW total AS SELECT id % 2 AS odd, sum(id) AS ids FROM raw GROUP BY 1;");
    disk->replace(folder / "landing/1.csv", "id\n1\nbad\n2\n");
}

void require_success(const pipeline::Report& report) {
    if (report.state == pipeline::RunState::Succeeded) return;
    throw Error(report.error.substr(1, report.error.find(']') - 1), report.error);
}

/// One line for each table.
std::string look_at_pipeline(Session& session) {
    return answer(session, "SELECT id FROM raw") + answer(session, "SELECT raw FROM raw_quarantine") +
           answer(session, "SELECT * FROM total");
}

bool has_each_table_from(const std::string& seen, const std::string& before, const std::string& after) {
    const std::vector<std::string> tables = split(seen, '\n');
    for (size_t i = 0; i < tables.size(); ++i) {
        if (tables[i] != split(before, '\n').at(i) && tables[i] != split(after, '\n').at(i)) return false;
    }
    return true;
}

class PipelineFaults : public ::testing::TestWithParam<std::tuple<std::string, PipelineWork>> {};

TEST_P(PipelineFaults, CommitAllTablesOrNoneAndTakeEachFileOnce) {
    const auto& [format, work] = GetParam();
    const ScratchFolder folder;
    const auto site = [&](Session& session) {
        return pipeline::Site{folder.path(), session.lake(), session.storage()};
    };
    const Trial::Work run = [&](Session& session) { require_success(pipeline::run(site(session))); };
    const Trial::Work undo = [&](Session& session) { require_success(pipeline::undo(site(session))); };
    Trial trial{.folder = folder.path(),
                .work = work == PipelineWork::Undo ? undo : run,
                .look = look_at_pipeline,
                .stride = 13};

    Session session(trial.config());
    write_pipeline(folder, format);
    if (work != PipelineWork::FirstRun) {
        run(session);
        storage::local_storage()->replace(folder / "landing/2.csv", "id\n3\nworse\n");
    }
    if (work == PipelineWork::Undo) run(session);

    std::optional<FaultRuns> runs;
    // Past its commit point, work is finished by whoever comes next.
    trial.may_pass_through = [&](const std::string& seen) {
        return seen != runs->after() && has_each_table_from(seen, runs->before(), runs->after());
    };
    runs.emplace(trial);
    const std::string_view sums = work == PipelineWork::LaterRun ? ": 0 2, 1 4\n" : ": 0 2, 1 1\n";
    ASSERT_TRUE(runs->after().ends_with(sums)) << runs->after();
    runs->run_all();
}

INSTANTIATE_TEST_SUITE_P(Each, PipelineFaults,
                         ::testing::Combine(::testing::Values("delta", "iceberg"),
                                            ::testing::Values(PipelineWork::FirstRun, PipelineWork::LaterRun,
                                                              PipelineWork::Undo)));

}  // namespace
}  // namespace lochan::testing
