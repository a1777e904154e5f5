#include "iceberg/transform.h"

#include <gtest/gtest.h>

#include <random>

#include "iceberg/values.h"

namespace lochan::iceberg {
namespace {

using Comparison = table::Predicate::Kind;

TEST(Transform, BucketsByTheHashesOfTheSpecification) {
    const Transform whole_hash(table::Transform::Bucket, INT32_MAX);
    EXPECT_EQ(whole_hash.apply(34, TypeKind::Int).as_int(), 2017239379);
    EXPECT_EQ(whole_hash.apply("iceberg", TypeKind::String).as_int(), 1210000089);
    EXPECT_EQ(whole_hash.apply(Int128{1420}, Type::decimal(4, 2)).as_int(), -500754589 & INT32_MAX);
    EXPECT_EQ(whole_hash.apply(17486, TypeKind::Date).as_int(), -653330422 & INT32_MAX);
}

TEST(Transform, NeverPrunesThePartitionOfAMatchingValue) {
    const auto passes = [](const table::Predicate& filter, const Value& value) {
        const table::ColumnRange range = table::ColumnRange::exactly(value);
        return table::match(filter, [&](const auto&) -> const auto& { return range; }) != table::Match::NoRow;
    };
    std::mt19937 random(1);
    std::uniform_int_distribution<int64_t> near_zero(-400, 400);
    for (const std::string name : {"year", "month", "day", "bucket[3]", "truncate[7]"}) {
        const Transform transform(name);
        const Type type = transform.is_of_time() ? TypeKind::Date : TypeKind::Int;
        for (int round = 0; round < 2000; ++round) {
            const bool is_lowest = !transform.is_of_time() && round % 10 == 0;
            const int64_t value = is_lowest ? INT32_MIN : near_zero(random);
            const auto kind = static_cast<Comparison>(static_cast<int>(Comparison::In) + round % 6);
            const auto filter = table::Predicate::compare(kind, {0}, round % 4 == 1 ? value : near_zero(random));
            if (!passes(filter, value)) continue;
            ASSERT_TRUE(passes(transform.project(filter, type, 0), transform.apply(value, type)))
                << name << ' ' << value;
        }
    }
}

TEST(Bounds, RoundUpToValidText) {
    EXPECT_EQ(round_up("aéz", 2, TypeKind::String), "aê");
    EXPECT_EQ(round_up("a\U0010FFFFz", 2, TypeKind::String), "b");
    EXPECT_EQ(round_up("\uD7FFz", 1, TypeKind::String), "\uE000");
    EXPECT_EQ(round_up("\xFF\xFF\x01", 2, TypeKind::Binary), std::nullopt);
}

}  // namespace
}  // namespace lochan::iceberg
