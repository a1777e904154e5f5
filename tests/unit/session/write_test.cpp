#include <gtest/gtest.h>

#include "base/error.h"
#include "plan/statement.h"
#include "scratch_folder.h"
#include "session/session.h"

namespace lochan::session {
namespace {

class WriteTest : public ::testing::Test {
protected:
    RelationPtr frame(const std::string& query) { return session_.parse(query)->as<plan::Query>()->relation; }
    std::vector<Row> rows(const std::string& query) { return engine::collect_rows(*session_.sql(query).rows); }

    /// The class of the error, or "" if the write succeeds.
    std::string save(const std::string& query, Write::Mode mode, Options options = {}) {
        try {
            session_.write(
                {.input = frame(query), .mode = mode, .path = lake_ / "default/t", .options = std::move(options)});
            return "";
        } catch (const Error& error) {
            return error.error_class();
        }
    }

    testing::ScratchFolder lake_;
    Session session_{{lake_.path()}};
};

TEST_F(WriteTest, ABatchThatWasSeenIsSkipped) {
    for (const int version : {1, 1, 2, 1, 2}) {
        const Options options = {{"txnAppId", "job"}, {"txnVersion", std::to_string(version)}};
        EXPECT_EQ(save(fmt("SELECT {} AS n", version), Write::Mode::Append, options), "");
    }
    EXPECT_EQ(rows("SELECT n FROM t ORDER BY n"), (std::vector<Row>{{1}, {2}}));
    EXPECT_EQ(save("SELECT 3 AS n", Write::Mode::Append, {{"txnAppId", "job"}}),
              "DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS");
}

TEST_F(WriteTest, ASchemaChangesOnlyWhenAsked) {
    EXPECT_EQ(save("SELECT 1 AS a", Write::Mode::ErrorIfExists), "");
    EXPECT_EQ(save("SELECT 2L AS a", Write::Mode::Append), "DELTA_FAILED_TO_MERGE_FIELDS");
    EXPECT_EQ(save("SELECT 'x' AS b", Write::Mode::Overwrite), "DELTA_METADATA_MISMATCH");
    EXPECT_EQ(save("SELECT 'x' AS b", Write::Mode::Append, {{"mergeSchema", "true"}}), "");
    EXPECT_EQ(rows("SELECT * FROM t ORDER BY b"), (std::vector<Row>{{1, Value()}, {Value(), "x"}}));
    EXPECT_EQ(save("SELECT 'y' AS a", Write::Mode::Overwrite, {{"overwriteSchema", "true"}}), "");
    EXPECT_EQ(rows("SELECT * FROM t"), std::vector<Row>(1, Row{"y"}));
}

TEST_F(WriteTest, AViewOfAFrameMayBeBuiltOnItsOldSelf) {
    session_.create_temporary_view("v", frame("SELECT 1 AS n"), false);
    session_.create_temporary_view("v", frame("SELECT n + 1 AS n FROM v"), true);
    const RelationPtr earlier = session_.capture_views(frame("SELECT n FROM v"));
    session_.create_temporary_view("v", frame("SELECT n * 10 AS n FROM v"), true);
    EXPECT_EQ(rows("SELECT n FROM v").at(0).at(0), Value(20));
    EXPECT_EQ(engine::collect_rows(*session_.query(*earlier).rows).at(0).at(0), Value(2));
}

}  // namespace
}  // namespace lochan::session
