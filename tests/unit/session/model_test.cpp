// Runs seeded random histories against a table and against rows in memory, and compares every version, the change feed
// and filtered reads.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "scratch_folder.h"
#include "session/session.h"
#include "table/table.h"

namespace lochan::session {
namespace {

/// A small number, which each type spells in its own way and in the same order.
using Cell = std::optional<int>;
using Cells = std::vector<Cell>;
constexpr int kCellValues = 12;

struct CellType {
    const char* name;
    std::string (*literal)(int);
    Value (*value)(int);
};

// Longer than the prefix that statistics keep.
std::string long_text(int n) { return fmt("{}{:02}", std::string(40, 'k'), n); }

const std::vector<CellType> kTypes = {
    {"INT", [](int n) { return std::to_string(n); }, [](int n) { return Value(n); }},
    {"STRING", [](int n) { return "'" + long_text(n) + "'"; }, [](int n) { return Value(long_text(n)); }},
    {"DOUBLE", [](int n) { return n + 1 == kCellValues ? "double('NaN')" : fmt("{}.5D", n); },
     [](int n) { return Value(n + 1 == kCellValues ? std::nan("") : n + 0.5); }},
    {"DECIMAL(6, 2)", [](int n) { return fmt("{}.25", n); }, [](int n) { return Value(Int128{n * 100 + 25}); }},
    {"DATE", [](int n) { return fmt("DATE'1970-01-{:02}'", n + 1); }, [](int n) { return Value(n); }},
    {"TIMESTAMP", [](int n) { return fmt("TIMESTAMP'1970-01-01 00:00:00.{:06}Z'", n * 300); },
     [](int n) { return Value(n * 300); }},
};

struct Column {
    std::string name;
    const CellType* type;

    std::string literal(Cell cell) const { return cell ? type->literal(*cell) : fmt("CAST(NULL AS {})", type->name); }
};

/// Its first column is a key, and its second the one that it may be partitioned by.
struct Model {
    std::vector<Column> columns;
    std::vector<Cells> rows;

    std::vector<Row> values() const {
        std::vector<Row> all;
        for (const Cells& row : rows) {
            all.emplace_back();
            for (size_t i = 0; i < row.size(); ++i)
                all.back().push_back(row[i] ? columns[i].type->value(*row[i]) : Value());
        }
        std::ranges::sort(all);
        return all;
    }

    std::string values_sql(const std::vector<Cells>& some) const {
        const auto row_sql = [&](const Cells& row) {
            size_t i = 0;
            return "(" + join(row, ", ", [&](Cell cell) { return columns[i++].literal(cell); }) + ")";
        };
        return fmt("VALUES {} AS s({})", join(some, ", ", row_sql),
                   join(columns, ", ", [](const Column& c) { return c.name; }));
    }
};

struct Condition {
    std::string sql;
    /// Nothing for NULL.
    std::function<std::optional<bool>(const Cells&)> test;

    bool holds(const Cells& row) const { return test(row).value_or(false); }
};

class History {
public:
    History(const std::string& format, unsigned seed) : random_(seed), is_partitioned_(seed % 2 == 0) {
        model_.columns = {{"id", &kTypes[0]}, {"part", &kTypes[pick(2)]}, new_column(), new_column()};
        const bool masks = seed / 2 % 2 == 0;
        const std::string properties =
            format == "delta" ? fmt("'delta.columnMapping.mode' = 'name', 'delta.enableChangeDataFeed' = 'true', "
                                    "'delta.checkpointInterval' = '7', "
                                    "'delta.enableDeletionVectors' = '{}', 'delta.enableRowTracking' = '{}'",
                                    masks, seed % 3 == 0)
                              : fmt("'format-version' = '{0}', 'write.delete.mode' = '{1}', 'write.update.mode' = "
                                    "'{1}', 'write.merge.mode' = '{1}'",
                                    seed % 3 == 0 ? 3 : 2, masks ? "merge-on-read" : "copy-on-write");
        run("SET spark.databricks.delta.retentionDurationCheck.enabled = false");
        run(fmt("CREATE TABLE t ({}) USING {} {} TBLPROPERTIES ({})",
                join(model_.columns, ", ", [](const Column& c) { return c.name + " " + c.type->name; }), format,
                is_partitioned_ ? "PARTITIONED BY (part)" : "", properties));
    }

    void step() {
        const Model before = model_;
        const size_t layout = layout_;
        using Step = void (History::*)();
        static constexpr std::array<Step, 14> kSteps = {
            &History::insert, &History::insert,   &History::insert,  &History::remove, &History::remove,
            &History::update, &History::update,   &History::merge,   &History::merge,  &History::overwrite,
            &History::alter,  &History::optimize, &History::restore, &History::vacuum};
        (this->*(model_.rows.empty() ? &History::insert : kSteps[pick(kSteps.size())]))();

        EXPECT_EQ(query("SELECT * FROM t"), model_.values());
        check_filter();
        const int64_t version = session_.find_table({"t"})->latest()->version();
        if (!versions_.empty() && versions_.back().number == version) return;
        // Iceberg's RESTORE goes back to the old snapshot itself, whose changes were checked in their time.
        const bool is_new = std::ranges::count(versions_, version, &Version::number) == 0;
        if (is_new && layout == layout_) check_feed(before, version);
        versions_.push_back({version, model_, layout_});
    }

    void check_versions() {
        for (const Version& version : versions_) {
            EXPECT_EQ(query(fmt("SELECT * FROM t VERSION AS OF {}", version.number)), version.model.values());
        }
    }

    const std::string& script() const { return script_; }

private:
    struct Version {
        int64_t number;
        Model model;
        size_t layout;
    };

    size_t pick(size_t count) { return random_() % count; }
    Cell new_cell() { return pick(6) == 0 ? Cell() : static_cast<int>(pick(kCellValues)); }
    Cell new_part() { return pick(6) == 0 ? Cell() : static_cast<int>(pick(3)); }
    Column new_column() { return {fmt("c{}", names_++), &kTypes[pick(kTypes.size())]}; }

    Cells new_row(int id) {
        Cells row = {id, new_part()};
        while (row.size() < model_.columns.size()) row.push_back(new_cell());
        return row;
    }

    std::vector<Cells> new_rows() {
        std::vector<Cells> rows;
        for (size_t count = 1 + pick(6); count > 0; --count) rows.push_back(new_row(next_id_++));
        return rows;
    }

    Condition new_comparison(const std::string& prefix) {
        const size_t index = pick(model_.columns.size());
        const Column& column = model_.columns[index];
        const int bound = static_cast<int>(pick(index == 0 ? next_id_ + 1 : index == 1 ? 3 : kCellValues));
        const size_t kind = pick(5);
        if (kind == 4) return {prefix + column.name + " IS NULL", [index](const Cells& row) { return !row[index]; }};
        const auto test = [=](const Cells& row) -> std::optional<bool> {
            if (!row[index]) return std::nullopt;
            return std::array{*row[index] == bound, *row[index] < bound, *row[index] >= bound,
                              *row[index] != bound}[kind];
        };
        return {fmt("{}{} {} {}", prefix, column.name, std::array{"=", "<", ">=", "<>"}[kind], column.literal(bound)),
                test};
    }

    Condition new_condition(const std::string& prefix = "") {
        Condition a = new_comparison(prefix);
        const size_t kind = pick(4);
        if (kind == 0) return a;
        if (kind == 1) {
            return {"NOT (" + a.sql + ")",
                    [a](const Cells& row) { return a.test(row) ? std::optional(!a.holds(row)) : std::nullopt; }};
        }
        const Condition b = new_condition(prefix);
        const bool decisive = kind == 2;
        const auto test = [=](const Cells& row) -> std::optional<bool> {
            if (a.test(row) == decisive || b.test(row) == decisive) return decisive;
            return a.test(row) && b.test(row) ? std::optional(!decisive) : std::nullopt;
        };
        return {fmt("({} {} {})", a.sql, decisive ? "OR" : "AND", b.sql), test};
    }

    void run(const std::string& sql) {
        script_ += sql + ";\n";
        session_.sql(sql);
    }

    std::vector<Row> query(const std::string& sql) {
        script_ += sql + ";\n";
        std::vector<Row> rows = engine::collect_rows(*session_.sql(sql).rows);
        std::ranges::sort(rows);
        return rows;
    }

    void append(const std::vector<Cells>& rows) { model_.rows.insert(model_.rows.end(), rows.begin(), rows.end()); }

    void insert() {
        const std::vector<Cells> rows = new_rows();
        run("INSERT INTO t SELECT * FROM " + model_.values_sql(rows));
        append(rows);
    }

    void overwrite() {
        const std::vector<Cells> rows = new_rows();
        const bool is_dynamic = is_partitioned_ && pick(3) != 0;
        run(fmt("SET spark.sql.sources.partitionOverwriteMode = {}", is_dynamic ? "dynamic" : "static"));
        run("INSERT OVERWRITE t SELECT * FROM " + model_.values_sql(rows));
        std::erase_if(model_.rows, [&](const Cells& old) {
            return !is_dynamic || std::ranges::any_of(rows, [&](const Cells& row) { return row[1] == old[1]; });
        });
        append(rows);
    }

    void remove() {
        const Condition condition = new_condition();
        run("DELETE FROM t WHERE " + condition.sql);
        std::erase_if(model_.rows, [&](const Cells& row) { return condition.holds(row); });
    }

    void update() {
        const Condition condition = new_condition();
        const size_t index = 1 + pick(model_.columns.size() - 1);
        const Cell cell = index == 1 ? new_part() : new_cell();
        run(fmt("UPDATE t SET {} = {} WHERE {}", model_.columns[index].name, model_.columns[index].literal(cell),
                condition.sql));
        for (Cells& row : model_.rows) {
            if (condition.holds(row)) row[index] = cell;
        }
    }

    void merge() {
        const std::vector<Cells> fresh = new_rows();
        std::vector<Cells> source = fresh;
        for (const Cells& row : model_.rows) {
            if (pick(2) == 0) source.push_back(pick(3) == 0 ? row : new_row(*row[0]));
        }
        const Condition deletes = new_condition("s.");
        const Condition inserts = new_condition("s.");
        const Condition sweeps = pick(2) == 0 ? new_condition("t.") : Condition();
        run(
            fmt("MERGE INTO t USING {} ON t.id = s.id WHEN MATCHED AND {} THEN DELETE WHEN MATCHED THEN UPDATE SET * "
                "WHEN NOT MATCHED AND {} THEN INSERT *{}",
                model_.values_sql(source), deletes.sql, inserts.sql,
                sweeps.test ? " WHEN NOT MATCHED BY SOURCE AND " + sweeps.sql + " THEN DELETE" : ""));
        std::vector<Cells> after;
        for (const Cells& row : model_.rows) {
            const auto match = std::ranges::find(source, row[0], [](const Cells& each) { return each[0]; });
            if (match != source.end() && !deletes.holds(*match)) after.push_back(*match);
            if (match == source.end() && !(sweeps.test && sweeps.holds(row))) after.push_back(row);
        }
        std::ranges::copy_if(fresh, std::back_inserter(after), [&](const Cells& row) { return inserts.holds(row); });
        model_.rows = std::move(after);
    }

    void alter() {
        layout_ = ++layouts_;
        const size_t index = 2 + pick(model_.columns.size() - 2);
        const size_t kind = pick(model_.columns.size() > 3 ? 3 : 2);
        const Column column = new_column();
        if (kind == 0) {
            run(fmt("ALTER TABLE t ADD COLUMN {} {}", column.name, column.type->name));
            model_.columns.push_back(column);
            for (Cells& row : model_.rows) row.emplace_back();
        } else if (kind == 1) {
            run(fmt("ALTER TABLE t RENAME COLUMN {} TO {}", model_.columns[index].name, column.name));
            model_.columns[index].name = column.name;
        } else {
            run("ALTER TABLE t DROP COLUMN " + model_.columns[index].name);
            model_.columns.erase(model_.columns.begin() + static_cast<ptrdiff_t>(index));
            for (Cells& row : model_.rows) row.erase(row.begin() + static_cast<ptrdiff_t>(index));
        }
        // Iceberg makes no snapshot for this, and its last one keeps the columns of its time.
        insert();
    }

    void optimize() { run(pick(2) == 0 ? "OPTIMIZE t" : "OPTIMIZE t ZORDER BY (id)"); }

    void restore() {
        const Version version = versions_[pick(versions_.size())];
        run(fmt("RESTORE TABLE t TO VERSION AS OF {}", version.number));
        model_ = version.model;
        layout_ = version.layout;
    }

    void vacuum() {
        check_versions();
        run("VACUUM t RETAIN 0 HOURS");
        versions_.erase(versions_.begin(), versions_.end() - 1);
    }

    void check_filter() {
        const Condition condition = new_condition();
        Model chosen = model_;
        std::erase_if(chosen.rows, [&](const Cells& row) { return !condition.holds(row); });
        EXPECT_EQ(query("SELECT * FROM t WHERE " + condition.sql), chosen.values());
    }

    /// The rows before, less those that the feed takes away, and with those that it brings, are the rows after.
    void check_feed(const Model& before, int64_t version) {
        std::vector<Row> rows = before.values();
        std::vector<Row> brought;
        for (Row change : query(fmt(
                 "SELECT * EXCEPT (_commit_version, _commit_timestamp) FROM table_changes('t', {0}, {0})", version))) {
            const std::string kind = change.back().as_string();
            change.pop_back();
            if (kind == "insert" || kind == "update_postimage") {
                brought.push_back(std::move(change));
            } else {
                ASSERT_EQ(std::erase(rows, change), 1U) << "the feed takes away a row that was not there";
            }
        }
        rows.insert(rows.end(), brought.begin(), brought.end());
        std::ranges::sort(rows);
        EXPECT_EQ(rows, model_.values());
    }

    testing::ScratchFolder lake_;
    Session session_{{lake_.path()}};
    std::mt19937 random_;
    bool is_partitioned_;
    Model model_;
    std::vector<Version> versions_;
    /// Tells sets of columns apart.
    size_t layout_ = 0;
    size_t layouts_ = 0;
    int names_ = 0;
    int next_id_ = 0;
    std::string script_;
};

class ModelTest : public ::testing::TestWithParam<std::string> {};

TEST_P(ModelTest, RandomHistoriesMatchRowsInMemory) {
    constexpr int kSteps = 25;
    const char* asked = std::getenv("LOCHAN_MODEL_SEEDS");
    const unsigned seeds = asked != nullptr ? std::stoul(asked) : 8;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        History history(GetParam(), seed);
        try {
            for (int i = 0; i < kSteps && !HasFailure(); ++i) history.step();
            if (!HasFailure()) history.check_versions();
        } catch (const Error& error) {
            ADD_FAILURE() << error.what();
        }
        ASSERT_FALSE(HasFailure()) << "seed " << seed << ":\n" << history.script();
    }
}

INSTANTIATE_TEST_SUITE_P(Formats, ModelTest, ::testing::Values("delta", "iceberg"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace lochan::session
