#include "lower/lower.h"

#include <gtest/gtest.h>

#include "plan/build.h"
#include "plan/resolved_build.h"

namespace lochan::lower {
namespace {

using resolved::ExprPtr;
using resolved::JoinKind;
using resolved::PlanPtr;

/// Three BIGINT columns, which keeps what the last query asked of it.
class RecordingSource final : public resolved::DataSource {
public:
    const Schema& schema() const override { return schema_; }
    std::string description() const override { return "recording"; }
    std::string scan_sql(engine::Query& /*query*/, const resolved::ScanRequest& asked) const override {
        request = asked;
        return "(SELECT 1::BIGINT AS c0, 1::BIGINT AS c1, 1::BIGINT AS c2)";
    }

    mutable resolved::ScanRequest request;

private:
    Schema schema_{{"a", TypeKind::Long}, {"b", TypeKind::Long}, {"c", TypeKind::Long}};
};

ExprPtr number(int64_t value) { return resolved::constant(value, TypeKind::Long); }
ExprPtr column_of(const PlanPtr& plan, size_t position) { return resolved::column(plan->output[position]); }

ExprPtr equal(ExprPtr a, ExprPtr b) {
    return resolved::with_op(resolved::native("$0 = $1", {std::move(a), std::move(b)}, TypeKind::Boolean),
                             resolved::Op::Equal);
}

class Lower : public testing::Test {
protected:
    std::vector<Row> run(const PlanPtr& plan) { return engine::collect_rows(*engine.run(to_query(plan, engine))); }

    engine::Engine engine;
    std::shared_ptr<RecordingSource> source = std::make_shared<RecordingSource>();
    PlanPtr scan = resolved::scan(source);
};

TEST_F(Lower, AsksASourceOnlyForNeededColumns) {
    const PlanPtr filtered = resolved::filter(scan, equal(column_of(scan, 2), number(1)));
    const PlanPtr both = resolved::project(
        filtered,
        {{"x", column_of(scan, 0)}, {"unused", resolved::native("-$0", {column_of(scan, 1)}, TypeKind::Long)}});
    to_query(resolved::project(both, {{"x", column_of(both, 0)}}), engine);
    EXPECT_EQ(source->request.columns, (std::vector<size_t>{0, 2}));
}

TEST_F(Lower, GivesASourceItsFiltersWithConstantsComputed) {
    const PlanPtr both =
        resolved::union_all({resolved::reference(scan), resolved::scan(std::make_shared<RecordingSource>())});
    const ExprPtr sum = resolved::native("$0 + $1", {number(2), number(3)}, TypeKind::Long);
    to_query(resolved::filter(both, equal(column_of(both, 1), sum)), engine);

    ASSERT_EQ(source->request.filters.size(), 1);
    const resolved::Exprs& operands = source->request.filters[0]->children;
    EXPECT_EQ(source->request.position_of(*operands[0]), 1);
    EXPECT_EQ(operands[1]->as<resolved::Literal>()->value, Value(5));
}

TEST_F(Lower, KeepsFiltersAboveALimit) {
    to_query(resolved::filter(resolved::limit(scan, 1), equal(column_of(scan, 0), number(1))), engine);
    EXPECT_TRUE(source->request.filters.empty());
}

TEST_F(Lower, PassesFiltersThroughAJoinOnlyWhereThatKeepsItsRows) {
    struct Case {
        JoinKind kind;
        bool from_condition;
        bool from_above;
    };
    const PlanPtr other = resolved::scan(std::make_shared<RecordingSource>());
    const ExprPtr test = equal(column_of(scan, 0), number(1));
    for (const Case& each :
         {Case{JoinKind::Inner, true, true}, Case{JoinKind::Left, false, true}, Case{JoinKind::Right, true, false},
          Case{JoinKind::Full, false, false}, Case{JoinKind::Semi, true, true}, Case{JoinKind::Anti, false, true}}) {
        to_query(resolved::join_plans(scan, other, {each.kind, test}), engine);
        EXPECT_EQ(!source->request.filters.empty(), each.from_condition) << static_cast<int>(each.kind);
        to_query(resolved::filter(resolved::join_plans(scan, other, {each.kind}), test), engine);
        EXPECT_EQ(!source->request.filters.empty(), each.from_above) << static_cast<int>(each.kind);
    }
}

TEST_F(Lower, WritesARepeatedChildInLinearSpace) {
    ExprPtr doubled = column_of(scan, 0);
    for (int i = 0; i < 24; ++i) doubled = resolved::native("$0 + $0", {doubled}, TypeKind::Long);
    const PlanPtr plan = resolved::project(scan, {{"x", doubled}});
    ASSERT_LT(to_query(plan, engine).text.size(), 5000);
    EXPECT_EQ(run(plan), (std::vector<Row>{{Value(1 << 24)}}));
}

TEST_F(Lower, RunsALongChainOfSteps) {
    PlanPtr plan = scan;
    for (int i = 0; i < 600; ++i) {
        plan = resolved::project(plan,
                                 {{"x", resolved::native("$0 + $1", {column_of(plan, 0), number(1)}, TypeKind::Long)}});
    }
    EXPECT_EQ(run(plan), (std::vector<Row>{{Value(601)}}));
}

TEST_F(Lower, RunsALongChainOfStepsThatReadTheirInputTwice) {
    PlanPtr plan = scan;
    for (int i = 0; i < 200; ++i) {
        const ExprPtr next = resolved::native("greatest($0, $0 + $1)", {column_of(plan, 0), number(1)}, TypeKind::Long);
        plan = resolved::project(plan, {{"x", next}});
    }
    EXPECT_EQ(run(plan), (std::vector<Row>{{Value(201)}}));
}

}  // namespace
}  // namespace lochan::lower
