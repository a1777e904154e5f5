#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <gtest/gtest.h>

#include "lochan/lochan.h"
#include "scratch_folder.h"

namespace lochan {
namespace {

/// Arrow's own library takes the stream over, and checks every buffer.
std::shared_ptr<arrow::Table> imported(Rows rows) {
    const auto table = arrow::ImportRecordBatchReader(rows.stream()).ValueOrDie()->ToTable().ValueOrDie();
    EXPECT_EQ(table->ValidateFull().ToString(), "OK");
    return table;
}

std::string first_value(const arrow::Table& table, int column = 0) {
    return table.column(column)->GetScalar(0).ValueOrDie()->ToString();
}

class LakeTest : public ::testing::Test {
protected:
    testing::ScratchFolder folder_;
    Lake lake_{folder_.path()};
};

TEST_F(LakeTest, EveryTypeReachesArrow) {
    lake_.sql("SET TIME ZONE 'Europe/Paris'");
    const std::vector<std::array<std::string, 3>> cases = {
        {"true", "bool", "true"},
        {"-1Y", "int8", "-1"},
        {"2S", "int16", "2"},
        {"3", "int32", "3"},
        {"4L", "int64", "4"},
        {"1.5F", "float", "1.5"},
        {"2.5D", "double", "2.5"},
        {"-1.25", "decimal128(3, 2)", "-1.25"},
        {"CAST(7 AS DECIMAL(30, 1))", "decimal128(30, 1)", "7.0"},
        {"'a string too long to lie in place'", "string", "a string too long to lie in place"},
        {"X'4142'", "binary", "AB"},
        {"DATE '2026-03-01'", "date32[day]", "2026-03-01"},
        {"TIMESTAMP '2026-03-01 12:00:00'", "timestamp[us, tz=Europe/Paris]", "2026-03-01 11:00:00.000000Z"},
        {"TIMESTAMP_NTZ '2026-03-01 12:00:00'", "timestamp[us]", "2026-03-01 12:00:00.000000"},
        {"INTERVAL '1-2' YEAR TO MONTH", "month_interval", "14M"},
        {"INTERVAL 2 SECONDS", "duration[us]", "2000000"},
        {"make_interval(0, 1, 0, 2, 0, 0, 3)", "month_day_nano_interval", "1M2d3000000000ns"},
        {"array(1, NULL)", "list<element: int32>", "list<element: int32>[1, null]"},
        {"named_struct('a', 1, 'b', 'x')", "struct<a: int32 not null, b: string not null>",
         "{a:int32 = 1, b:string = x}"},
        {"map('k', 1)", "map<string, int32>", "map<string, int32>[{key:string = k, value:int32 = 1}]"},
        {"parse_json('1')", "struct<value: binary, metadata: binary>", ""},
        {"struct()", "struct<: int32>", ""},
        {"NULL", "int32", "null"},
    };
    for (const auto& [expression, type, text] : cases) {
        SCOPED_TRACE(expression);
        const auto table = imported(lake_.sql("SELECT if(id = 0, " + expression + ", NULL) AS x FROM range(2)"));
        EXPECT_EQ(table->field(0)->name(), "x");
        EXPECT_EQ(table->field(0)->type()->ToString(), type);
        if (!text.empty()) EXPECT_EQ(first_value(*table), text);
        EXPECT_FALSE(table->column(0)->GetScalar(1).ValueOrDie()->is_valid);
    }
}

TEST_F(LakeTest, ArgumentsStayValues) {
    const std::string text = "'; DROP TABLE t; --";
    const auto table = imported(lake_.sql("SELECT :a, :b, :c, :d, :e",
                                          {{"a", text}, {"b", int64_t{1}}, {"c", 0.5}, {"d", true}, {"e", nullptr}}));
    const std::array<std::string, 5> wanted = {text, "1", "0.5", "true", "null"};
    for (int i = 0; i < 5; ++i) EXPECT_EQ(first_value(*table, i), wanted.at(i));
}

TEST_F(LakeTest, ACommandIsDoneUnreadAndRowsOutliveTheirLake) {
    lake_.sql("CREATE TABLE t AS SELECT id FROM range(5000)");
    Rows rows = Lake(folder_.path()).sql("SELECT * FROM t");
    EXPECT_EQ(imported(std::move(rows))->num_rows(), 5000);
    EXPECT_EQ(imported(lake_.sql("DROP TABLE t"))->num_columns(), 0);
    EXPECT_EQ(imported(lake_.sql("SELECT * EXCEPT (id) FROM range(3)"))->num_rows(), 3);
}

TEST_F(LakeTest, AFailureHasSparksClass) {
    try {
        lake_.sql("SELECT * FROM missing");
        FAIL();
    } catch (const LakeError& error) {
        EXPECT_EQ(error.error_class(), "TABLE_OR_VIEW_NOT_FOUND");
    }
}

TEST_F(LakeTest, AQueryThatFailsLateFailsItsStream) {
    Rows rows = lake_.sql("SELECT 1 / (id - 9000000) FROM range(9000001)");
    const auto reader = arrow::ImportRecordBatchReader(rows.stream()).ValueOrDie();
    EXPECT_NE(reader->ToTable().status().message().find("[DIVIDE_BY_ZERO]"), std::string::npos);
    EXPECT_FALSE(reader->Next().ok());
}

}  // namespace
}  // namespace lochan
