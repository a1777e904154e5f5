// Breaks each step of a load, which commits twice: first the quarantine, then the table.

#include "fault_trial.h"
#include "ingest/ingest.h"
#include "scratch_folder.h"

namespace lochan::testing {
namespace {

using session::Session;

/// The format, and whether the table has an earlier load of the file.
class LoadFaults : public ::testing::TestWithParam<std::tuple<std::string, bool>> {};

TEST_P(LoadFaults, LoadEachRecordOnce) {
    const auto& [format, has_grown] = GetParam();
    const ScratchFolder folder;
    const std::string file = folder / "orders.csv";
    const ingest::Request request{{file}, {"t"}, format, Schema{{"id", TypeKind::Int}}};
    const auto rows = [](Session& session) { return answer(session, "SELECT * FROM t"); };
    Trial trial{
        folder.path(), [&](Session& session) { ingest::ingest(session, request); },
        [&](Session& session) { return rows(session) + answer(session, "SELECT line, raw FROM t_quarantine"); }};
    Session session(trial.config());
    std::ofstream(file) << "id\n1\nbad\n2\n";
    if (has_grown) trial.work(session);
    std::ofstream(file, std::ios::app) << "worse\n3\n";

    const std::string old_rows = rows(session);
    const std::string quarantined = "STRUCT<line: BIGINT, raw: STRING>: 3 bad, 5 worse\n";
    trial.errors_change_nothing = false;
    // Even a load that has ended may be run again.
    trial.may_pass_through = [&](const std::string& seen) { return seen.ends_with(quarantined); };
    trial.look = [&, look = trial.look](Session& looker) {
        const std::string seen = look(looker);
        EXPECT_TRUE(seen.starts_with(old_rows) || seen == "STRUCT<id: INT>: 1, 2, 3\n" + quarantined) << seen;
        return seen;
    };
    FaultRuns runs(trial);
    EXPECT_EQ(runs.after(), "STRUCT<id: INT>: 1, 2, 3\n" + quarantined);
    runs.run_all();
}

INSTANTIATE_TEST_SUITE_P(Each, LoadFaults,
                         ::testing::Combine(::testing::Values("delta", "iceberg"), ::testing::Bool()));

}  // namespace
}  // namespace lochan::testing
