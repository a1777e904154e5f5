// Builds seeded random queries step by step, with a plain count for each figure beside them, and holds every way of
// getting the ledger against those counts.

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "ledger/count.h"
#include "ledger/replay.h"
#include "ledger/tally.h"
#include "scratch_folder.h"
#include "session/execution.h"
#include "sql/parser.h"

namespace lochan::ledger {
namespace {

/// Every query has the columns id, k, g and v. An id stays with its v, and is unique where it is read.
struct RandomQuery {
    std::string sql;
    /// In the ledger's order: each figure's cause, and an expression for its rows.
    std::vector<std::pair<Cause, std::string>> figures;
};

std::string count_sql(const std::string& from) { return fmt("(SELECT count(*) FROM {})", from); }

class QueryMaker {
public:
    /// With `only_joins`, nothing but a join ever repeats a row.
    QueryMaker(uint32_t seed, bool only_joins) : random_(seed), only_joins_(only_joins) {}

    RandomQuery make(int depth) {
        if (depth == 0) return source();
        RandomQuery query = make(depth - 1);
        switch (pick(only_joins_ ? 6 : 15)) {
            case 0:
            case 1: return filter(query);
            case 2:
            case 3:
            case 4: return join(query, make(pick(depth)));
            case 5: return lookup(query, source());
            case 6: return shrink(query, Cause::Duplicate, "SELECT DISTINCT id % 50 AS id, k, g, v FROM ({})");
            case 7:
                return shrink(
                    query, Cause::Duplicate,
                    "SELECT id, k, g, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY id DESC, g, v) "
                    "AS n FROM ({})) WHERE n = 1");
            case 8:
                return shrink(query, Cause::Folded, "SELECT min(id) AS id, k, g, sum(v) AS v FROM ({}) GROUP BY k, g");
            case 9:
                return shrink(
                    query, Cause::Limit,
                    "SELECT * FROM ({}) ORDER BY id, k, g, v LIMIT " + one_of({"0", "7", "40 OFFSET 3", "900"}));
            case 10: return explode(query);
            case 11: return unite(query, make(pick(depth)));
            case 12: return rollup(query);
            case 13: return compare(query, source());
            default:
                return {fmt("WITH c{0} AS ({1}) SELECT id, k, upper(g) AS g, v FROM c{0}", ++names_, query.sql),
                        query.figures};
        }
    }

private:
    int pick(int choices) { return static_cast<int>(random_() % choices); }
    std::string one_of(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

    RandomQuery source() {
        const std::string table = one_of({"big", "big", "frozen", "plain", "small", "small", "far", "nothing"});
        return {fmt("SELECT id + {}00000 AS id, k, g, v FROM {}", ++names_, table)};
    }

    RandomQuery filter(RandomQuery query) {
        std::string passed = "true";
        for (int i = pick(3); i >= 0; --i) {
            const std::string condition = one_of(
                {"k > 40", "k < 900", "k IN (1, 2, 3, 500)", "g = 'g1'", "v IS NOT NULL", "(v < 300 OR g = 'g2')",
                 "id % 3 <> 0", "k IN (SELECT k FROM small)", "v > (SELECT avg(v) FROM small)", "length(g) < 9"});
            query.figures.emplace_back(Cause::Filter, count_sql(fmt("({}) WHERE {} AND NOT coalesce({}, false)",
                                                                    query.sql, passed, condition)));
            passed = passed == "true" ? condition : fmt("{} AND {}", passed, condition);
        }
        query.sql = fmt("SELECT * FROM ({}) WHERE {}", query.sql, passed);
        return query;
    }

    RandomQuery join(RandomQuery left, const RandomQuery& right) {
        const std::string kind = one_of({"INNER", "INNER", "comma", "LEFT", "LEFT", "RIGHT", "FULL"});
        const std::string on = kind == "comma"
                                   ? "l.k = r.k"
                                   : "l.k = r.k" + one_of({"", "", " AND l.g = r.g", " AND r.k > 20", " AND l.v > 50"});
        const auto sides = [&](std::string_view how) {
            return fmt("({}) l {} JOIN ({}) r ON {}", left.sql, how, right.sql, on);
        };
        left.figures.insert(left.figures.end(), right.figures.begin(), right.figures.end());
        left.figures.emplace_back(kind == "LEFT" || kind == "FULL" ? Cause::Padded : Cause::NoMatch,
                                  count_sql(sides("ANTI")));
        left.figures.emplace_back(Cause::Multiplied, count_sql(sides("INNER")) + " - " + count_sql(sides("SEMI")));
        left.figures.emplace_back(kind == "RIGHT" || kind == "FULL" ? Cause::KeptUnmatched : Cause::Unused,
                                  count_sql(fmt("({}) r ANTI JOIN ({}) l ON {}", right.sql, left.sql, on)));
        const std::string from =
            kind == "comma" ? fmt("({}) l, ({}) r WHERE {}", left.sql, right.sql, on) : sides(kind);
        left.sql = fmt("SELECT {0}.id, l.k, r.g, {0}.v FROM {1}", one_of({"l", "r"}), from);
        return left;
    }

    RandomQuery lookup(const RandomQuery& left, const RandomQuery& right) {
        const bool is_semi = pick(2) == 0;
        return shrink(left, is_semi ? Cause::NoMatch : Cause::Excluded,
                      fmt("SELECT * FROM ({{}}) l {} JOIN ({}) r ON l.k = r.k", is_semi ? "SEMI" : "ANTI", right.sql));
    }

    static RandomQuery shrink(RandomQuery query, Cause cause, const std::string& pattern) {
        const std::string before = std::exchange(query.sql, replace_all(pattern, "{}", query.sql));
        query.figures.emplace_back(cause, count_sql("(" + before + ")") + " - " + count_sql("(" + query.sql + ")"));
        return query;
    }

    static RandomQuery explode(RandomQuery query) {
        query.figures.emplace_back(Cause::Empty, count_sql(fmt("({}) WHERE k IS NULL OR k % 3 = 0", query.sql)));
        query.figures.emplace_back(Cause::Exploded, count_sql(fmt("({}) WHERE k % 3 = 2", query.sql)));
        query.sql = fmt("SELECT id, k, explode(array_repeat(g, k % 3)) AS g, v FROM ({})", query.sql);
        return query;
    }

    RandomQuery unite(RandomQuery left, const RandomQuery& right) {
        left.figures.insert(left.figures.end(), right.figures.begin(), right.figures.end());
        left.figures.emplace_back(Cause::Union, count_sql("(" + right.sql + ")"));
        const std::string distinct = fmt("({}) UNION ({})", left.sql, right.sql);
        left.sql = fmt("SELECT * FROM (({}) UNION ALL ({}))", left.sql, right.sql);
        if (pick(2) == 0) return left;
        left.figures.emplace_back(Cause::Duplicate,
                                  count_sql("(" + left.sql + ")") + " - " + count_sql("(" + distinct + ")"));
        left.sql = distinct;
        return left;
    }

    static RandomQuery rollup(RandomQuery query) {
        const std::string groups = count_sql(fmt("(SELECT DISTINCT g, k FROM ({}))", query.sql));
        query.figures.emplace_back(Cause::Folded, count_sql("(" + query.sql + ")") + " - " + groups);
        query.sql = fmt("SELECT min(id) AS id, k, g, sum(v) AS v FROM ({}) GROUP BY ROLLUP (g, k)", query.sql);
        query.figures.emplace_back(Cause::Subtotals, count_sql("(" + query.sql + ")") + " - " + groups);
        return query;
    }

    RandomQuery compare(RandomQuery left, const RandomQuery& right) {
        const bool excepts = pick(2) == 0;
        left.sql = fmt("SELECT id % 100000 AS id, k, g, v FROM ({})", left.sql);
        return shrink(
            left, excepts ? Cause::Excluded : Cause::NoMatch,
            fmt("({{}}) {} ALL (SELECT id % 100000, k, g, v FROM ({}))", excepts ? "EXCEPT" : "INTERSECT", right.sql));
    }

    std::mt19937 random_;
    bool only_joins_;
    int names_ = 0;
};

class LedgerProperties : public ::testing::Test {
protected:
    LedgerProperties() {
        // Files and row groups hold ranges of k, so that the engine has something to skip.
        const auto rows = [](int first, int end, std::string_view key) {
            return fmt(
                "SELECT id, CAST(CASE WHEN id % 41 <> 7 THEN {} END AS INT) AS k, concat('g', id % 4) AS g, "
                "CAST(nullif(id % 613, 5) * 1.25 AS DECIMAL(12, 2)) AS v FROM range({}, {})",
                key, first, end);
        };
        for (const std::string& statement :
             {"CREATE TABLE big AS " + rows(0, 2100, "id DIV 2"), "INSERT INTO big " + rows(2100, 2500, "id"),
              std::string("DELETE FROM big WHERE id % 97 = 0"),
              "CREATE TABLE frozen USING iceberg PARTITIONED BY (g) AS " + rows(0, 700, "id"),
              "CREATE TABLE plain USING parquet AS " + rows(0, 900, "id * 2"),
              "CREATE TABLE small AS " + rows(0, 60, "id DIV 3 * 5"), "CREATE TABLE far AS " + rows(0, 30, "id + 9000"),
              "CREATE TABLE nothing AS " + rows(0, 0, "id")}) {
            session_.sql(statement);
        }
    }

    Request request_for(const std::string& text) {
        return {execution_.analyze(*sql::parse_query(text)), execution_.context()};
    }
    Row row_of(const std::string& query) { return engine::collect_rows(*session_.sql(query).rows).at(0); }

    std::vector<Row> sorted_rows(const PlanPtr& plan) const {
        std::vector<Row> rows = execution_.collect(plan);
        std::ranges::sort(rows);
        return rows;
    }

    /// Checks the result against the plain query's, and that the first attempt gives it.
    Ledger counted(const Request& request) {
        int calls = 0;
        return count_while_writing(request, session_.engine(), [&](const PlanPtr& plan) {
            EXPECT_EQ(++calls, 1);
            const std::vector<Row> rows = sorted_rows(plan);
            EXPECT_TRUE(rows == sorted_rows(request.plan));
            return std::ssize(rows);
        });
    }

    /// A recount would hide it if the engine got round a counter.
    void expect_one_pass_to_balance(const Request& request) const {
        Node root = outline_of(request);
        Tally tally(root, {}, Tally::Scope::Everything);
        const int64_t rows = std::ssize(execution_.collect(tally.plan()));
        if (!tally.settle().empty()) return;
        EXPECT_EQ(imbalances({steps_of(root), rows}), std::vector<std::string>());
    }

    testing::ScratchFolder folder_;
    session::Session session_{{.lake = folder_.path()}};
    session::Execution execution_{session_.state()};
    Collect collect_ = [this](const PlanPtr& plan) { return execution_.collect(plan); };
};

uint32_t rounds(uint32_t usual) {
    const char* wanted = std::getenv("LOCHAN_TEST_ROUNDS");
    return wanted != nullptr ? std::stoi(wanted) : usual;
}

TEST_F(LedgerProperties, CountsAgreeWithPlainQueries) {
    for (uint32_t seed = 0; seed < rounds(40); ++seed) {
        const RandomQuery query = QueryMaker(seed, false).make(1 + static_cast<int>(seed % 4));
        SCOPED_TRACE(fmt("seed {}: {}", seed, query.sql));
        const Request request = request_for(query.sql);
        const Ledger ledger = counted(request);
        EXPECT_EQ(imbalances(ledger), std::vector<std::string>());
        expect_one_pass_to_balance(request);
        EXPECT_EQ(nlohmann::json(count_by_queries(request, collect_, ledger.rows_written)), nlohmann::json(ledger));

        std::vector<Figure> figures;
        for (const Step& step : ledger.steps) figures.insert(figures.end(), step.figures.begin(), step.figures.end());
        ASSERT_EQ(figures.size(), query.figures.size()) << to_text(ledger);
        for (size_t i = 0; i < figures.size(); ++i) {
            SCOPED_TRACE(figures[i].text);
            EXPECT_EQ(figures[i].cause, query.figures[i].first);
            EXPECT_EQ(figures[i].rows, row_of("SELECT " + query.figures[i].second).at(0).as_int());
            EXPECT_EQ(std::ssize(collect_(rows_behind(request, ledger, figures[i]))), figures[i].rows);
        }
    }
}

TEST_F(LedgerProperties, TracesBalance) {
    for (uint32_t seed = 0; seed < rounds(30); ++seed) {
        const std::string query = QueryMaker(seed + 1000, false).make(1 + static_cast<int>(seed % 3)).sql;
        SCOPED_TRACE(fmt("seed {}: {}", seed, query));
        const Request request = request_for(query);
        // The first source is passed over in turn, so that the way leads through the second sides of joins too.
        const Node outline = outline_of(request);
        int passed = seed % 2 == 1 && std::ranges::count(step_nodes(outline), Role::Source, &Node::role) > 1 ? 1 : 0;
        const auto choose = [&](const PlanPtr& source) {
            return passed-- > 0 ? nullptr : execution_.resolve_text("id < 50", source);
        };
        const Trace found = trace(request, choose, collect_);
        EXPECT_EQ(imbalances(found.ledger), std::vector<std::string>()) << to_text(found.ledger);
        EXPECT_EQ(std::ssize(collect_(found.rows_out)), found.ledger.rows_written);
    }
}

TEST_F(LedgerProperties, WarnsExactlyWhenAValueIsRepeated) {
    int warned = 0;
    for (uint32_t seed = 0; seed < rounds(40); ++seed) {
        const std::string rows = QueryMaker(seed, true).make(1 + static_cast<int>(seed % 3)).sql;
        SCOPED_TRACE(fmt("seed {}: {}", seed, rows));
        const Request request = request_for(fmt("SELECT g, sum(v) FROM ({}) GROUP BY g", rows));
        const Ledger ledger = counted(request);
        const auto totals = [&](std::string_view distinct) {
            return row_of(
                fmt("SELECT count(v), CAST(sum(v) AS STRING) FROM (SELECT {} id, v FROM ({}))", distinct, rows));
        };
        const Row before = totals("DISTINCT");
        const Row after = totals("");
        ASSERT_EQ(ledger.warnings.size(), before == after ? 0 : 1);
        EXPECT_EQ(nlohmann::json(count_by_queries(request, collect_, ledger.rows_written)), nlohmann::json(ledger));
        if (ledger.warnings.empty()) continue;
        const Repeat& repeat = ledger.warnings[0].repeat;
        EXPECT_TRUE((Row{repeat.count_before, repeat.sum_before}) == before);
        EXPECT_TRUE((Row{repeat.count_after, repeat.sum_after}) == after);
        ++warned;
    }
    EXPECT_GT(warned, 3);
}

}  // namespace
}  // namespace lochan::ledger
