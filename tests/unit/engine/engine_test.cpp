#include <gtest/gtest.h>

#include <filesystem>

#include "base/error.h"
#include "engine/any_order.h"
#include "engine/query.h"
#include "random_values.h"

namespace lochan::engine {
namespace {

std::vector<Row> run(Query query, std::string text, Types types) {
    query.text = std::move(text);
    query.types = std::move(types);
    Engine engine;
    return collect_rows(*engine.run(std::move(query)));
}

std::string error_class_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.error_class();
    }
    return "no error";
}

std::shared_ptr<Kernel> row_kernel(const Type& type, RowFunction function) {
    return std::make_shared<Kernel>(Kernel{{type}, type, for_each_row(std::move(function))});
}

TEST(Engine, AnyValueSurvivesAsLiteral) {
    testing::RandomValues random(1);
    for (int i = 0; i < 200; ++i) {
        const Type type = random.type();
        const Value value = random.value(type);
        const std::string sql = "SELECT " + literal_sql(value, type);
        ASSERT_TRUE(run({}, sql, {type}).at(0).at(0) == value) << sql;
    }
}

std::unique_ptr<Source> numbers_in_any_order(Engine& engine, const std::string& value) {
    Query query;
    query.text = fmt("SELECT {}, 'the same long text' FROM range(1000000) t(n)", value);
    query.types = {TypeKind::Long, TypeKind::String};
    return run_in_any_order(engine, std::move(query));
}

TEST(Engine, RowsInAnyOrderAllCome) {
    Engine engine;
    const auto rows = numbers_in_any_order(engine, "n");
    int64_t sum = 0;
    while (const auto chunk = rows->next()) {
        ASSERT_EQ(chunk->column(1).string(chunk->rows() - 1), "the same long text");
        for (size_t row = 0; row < chunk->rows(); ++row) sum += chunk->column(0).integer(row);
    }
    EXPECT_EQ(sum, 499'999'500'000);
}

TEST(Engine, RowsInAnyOrderMayFailBeLeftOrBeCancelled) {
    Engine engine;
    const auto read_all = [](Source& rows) {
        while (rows.next()) continue;
    };
    EXPECT_EQ(error_class_of([&] { read_all(*numbers_in_any_order(engine, "n * 10000000000000")); }),
              "ARITHMETIC_OVERFLOW");
    EXPECT_TRUE(numbers_in_any_order(engine, "n")->next());
    const auto rows = numbers_in_any_order(engine, "n");
    ASSERT_TRUE(rows->next());
    engine.cancel();
    EXPECT_EQ(error_class_of([&] { read_all(*rows); }), "OPERATION_CANCELED");
}

TEST(Engine, AnyRowsSurviveSourceKernelAndTable) {
    testing::RandomValues random(2);
    Engine engine;
    for (int i = 0; i < 30; ++i) {
        const Type type = random.type();
        const auto rows = std::make_shared<std::vector<Row>>(random.rows({{"a", type}}, i % 10 == 0 ? 3000 : 20));
        Query first;
        const auto same = row_kernel(type, [](std::span<const Value> values) { return values[0]; });
        first.text = fmt("SELECT {} FROM {}", first.call(same, std::vector<std::string>{"c0"}),
                         first.scan([&] { return source_of_rows({type}, rows); }, {type}));
        first.types = {type};
        const auto table = engine.materialize(std::move(first));
        EXPECT_EQ(table->rows(), rows->size());
        Query second;
        const std::string text = "SELECT * FROM " + second.scan(table);
        ASSERT_TRUE(run(std::move(second), text, {type}) == *rows) << type.to_string();
    }
}

TEST(Engine, KernelErrorsArriveUnchanged) {
    Query query;
    const auto failing = row_kernel(TypeKind::Long, [](auto) -> Value { fail("DIVIDE_BY_ZERO", "No."); });
    const std::string text = fmt("SELECT {} FROM range(9)", query.call(failing, std::vector<std::string>{"range"}));
    EXPECT_EQ(error_class_of([&] { run(std::move(query), text, {TypeKind::Long}); }), "DIVIDE_BY_ZERO");
}

TEST(Engine, KernelsNeverSeeFilteredValuesOfADictionary) {
    const std::string path = std::filesystem::temp_directory_path() / (random_uuid() + ".parquet");
    run({}, fmt("COPY (SELECT range AS n, 'v' || range % 3 AS s FROM range(9000)) TO {}", string_sql(path)), {});
    Query query;
    const auto picky = row_kernel(TypeKind::String, [](std::span<const Value> values) {
        ensure(values[0].as_string() != "v0", "the value was filtered out");
        return values[0];
    });
    const std::string text = fmt("SELECT {} FROM read_parquet({}) WHERE n % 3 != 0",
                                 query.call(picky, std::vector<std::string>{"s"}), string_sql(path));
    EXPECT_EQ(run(std::move(query), text, {TypeKind::String}).size(), 6000U);
    std::filesystem::remove(path);
}

TEST(Engine, NativeErrorsGetSparksClass) {
    const auto class_of = [](const char* sql) { return error_class_of([&] { run({}, sql, {}); }); };
    EXPECT_EQ(class_of("SELECT 2147483647 + CAST(range AS INT) FROM range(2)"), "ARITHMETIC_OVERFLOW");
    EXPECT_EQ(class_of("SELECT CAST(range AS TINYINT) FROM range(200)"), "CAST_OVERFLOW");
    EXPECT_EQ(class_of("SELECT (SELECT * FROM range(2))"), "SCALAR_SUBQUERY_TOO_MANY_ROWS");
    EXPECT_EQ(class_of("SELECT error('[MY_CLASS] No.')"), "MY_CLASS");
}

TEST(Engine, CancelStopsARunningQueryUntilResume) {
    Engine engine;
    const auto count = [&](const std::string& rows) {
        Query query;
        const auto cancelling = row_kernel(TypeKind::Long, [&](std::span<const Value> values) {
            if (values[0].as_int() == 10) engine.cancel();
            return values[0];
        });
        query.text =
            fmt("SELECT max({}) FROM range({})", query.call(cancelling, std::vector<std::string>{"range"}), rows);
        collect_rows(*engine.run(std::move(query)));
    };
    EXPECT_EQ(error_class_of([&] { count("1000000000000"); }), "OPERATION_CANCELED");
    EXPECT_EQ(error_class_of([&] { count("1"); }), "OPERATION_CANCELED");
    engine.resume();
    EXPECT_EQ(error_class_of([&] { count("1"); }), "no error");
}

}  // namespace
}  // namespace lochan::engine
