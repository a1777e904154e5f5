"""A materialized view that is refreshed from its inputs' changes has the rows that its query gives."""

import random

import pytest
from pipeline.files import Folder

JOINED = "sales s {} JOIN shops p ON s.shop = p.shop"
# Each is refreshed from the changes of `sales`, whatever they are.
INCREMENTAL = {
    "filtered": "SELECT id, amount * 2 AS twice, upper(note) AS note FROM sales WHERE units > 1",
    "repeats": "SELECT shop, note FROM sales",
    "joined": f"SELECT s.id, p.city FROM {JOINED.format('')}",
    "kept_left": f"SELECT s.id, p.city FROM {JOINED.format('LEFT')}",
    "unmatched": f"SELECT s.* FROM {JOINED.format('LEFT ANTI')}",
    "looked_up": "SELECT id FROM sales WHERE shop IN (SELECT shop FROM shops)",
    "exploded": "SELECT id, explode(sequence(1, units)) AS unit FROM sales WHERE units > 0",
    "united": "WITH s AS (TABLE sales) SELECT id FROM s UNION ALL SELECT units FROM s UNION ALL SELECT shop FROM shops",
    "totals": "SELECT shop, count(*) n, count(note) notes, sum(amount) amount, sum(id) ids, avg(amount) mean, "
    "avg(units) units, avg(id) mean_id, count_if(units > 2) big, sum(units) FILTER (WHERE note = 'a') a "
    "FROM sales GROUP BY shop",
    "overall": "SELECT count(*) n, sum(amount) amount FROM sales WHERE units = 3",
    "extremes": "SELECT note, min(amount) least, max(id) last, bool_or(units > 3) big FROM sales GROUP BY note",
    "regrouped": "SELECT shop, note, count(DISTINCT units) kinds, sum(weight) weight FROM sales GROUP BY shop, note",
    "cities": f"SELECT sum(amount) / count(*) AS mean FROM {JOINED.format('')} GROUP BY city HAVING count(*) > 2",
}
# With a part of the reason.
RECOMPUTED = {
    "ranked": ("SELECT id, rank() OVER (ORDER BY id) AS place FROM sales", "window function"),
    "distinct_shops": ("SELECT DISTINCT shop FROM sales", "duplicates"),
    "top": ("SELECT id FROM sales ORDER BY id LIMIT 3", "LIMIT"),
    "kept_right": (f"SELECT s.id, p.city FROM {JOINED.format('RIGHT')}", "no match"),
    "paired": ("SELECT a.id FROM sales a JOIN sales b ON a.id = b.units", "to itself"),
    "above": ("SELECT id FROM sales WHERE units > (SELECT min(units) FROM sales)", "subquery"),
    "dated": ("SELECT id FROM sales WHERE year(current_date) > 2000", "current_date"),
    "until_today": ("SELECT id FROM sales WHERE DATE 'today' > DATE '2000-01-01'", "current_date"),
    "random": ("SELECT id FROM sales WHERE rand() < 2", "rand"),
    "rolled": ("SELECT shop, count(*) AS n FROM sales GROUP BY ROLLUP (shop)", "ROLLUP"),
    "listed": ("SELECT shop, sort_array(collect_list(id)) AS ids FROM sales GROUP BY shop", "all of a group"),
    "twice": ("SELECT n, count(*) AS shops FROM (SELECT count(*) n FROM sales GROUP BY shop) GROUP BY n", "grouping"),
}
QUERIES = INCREMENTAL | {name: query for name, (query, _) in RECOMPUTED.items()}
TABLES = {
    "delta": "USING delta",
    "delta_masks": "USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true)",
    "iceberg_masks": "USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')",
}


def some_rows(rng, count):
    def row():
        values = [rng.randrange(5), rng.randrange(5), rng.randrange(999) / 100, rng.choice(["'a'", "'b'"])]
        optional = [value if rng.random() > 0.15 else "NULL" for value in [*values, rng.randrange(40) / 8]]
        return f"({rng.randrange(1000)}, {', '.join(map(str, optional))})"

    return "VALUES " + ", ".join(row() for _ in range(count))


def assert_equal_to_their_queries(lake, queries):
    answers = lake.answers(";".join(f"TABLE {name}; {query}" for name, query in queries.items()))
    for name, table, query in zip(queries, answers[::2], answers[1::2], strict=True):
        assert table["columns"] == query["columns"], name
        assert sorted(table["rows"], key=str) == sorted(query["rows"], key=str), name


def start(lake, queries, clauses="USING delta", rng=None):
    lake.rows(
        "CREATE TABLE sales (id BIGINT, shop INT, units INT, amount DECIMAL(8, 2), note STRING, weight DOUBLE)"
        f"{clauses};"
        f"INSERT INTO sales {some_rows(rng or random.Random(0), 20)};"
        "CREATE TABLE shops AS SELECT * FROM VALUES (1, 'Oban'), (2, 'Wick'), (2, 'Tain'), (9, 'Ayr') t(shop, city)"
    )
    folder = Folder(lake)
    using = " ".join(clauses.split()[:2])
    folder.write("code/a.sql", "".join(f"CREATE MATERIALIZED VIEW {n} {using} AS {q};\n" for n, q in queries.items()))
    folder.run()
    return folder


@pytest.mark.parametrize(("seed", "clauses"), list(enumerate(TABLES.values())), ids=list(TABLES))
def test_random_changes(lake, seed, clauses):
    rng = random.Random(seed)
    folder = start(lake, INCREMENTAL, clauses, rng)
    for change in [
        f"INSERT INTO sales {some_rows(rng, 6)}",
        f"DELETE FROM sales WHERE id % 3 = {rng.randrange(3)} OR shop = 1",
        f"UPDATE sales SET shop = shop + 1, note = NULL WHERE units = 3; INSERT INTO sales {some_rows(rng, 3)}",
        "INSERT INTO sales SELECT * FROM sales WHERE id % 2 = 0; DELETE FROM sales WHERE amount IS NOT NULL",
        f"INSERT OVERWRITE sales {some_rows(rng, 2)}",
    ]:
        lake.rows(change)
        tables = folder.run()
        assert {name: table["reason"] for name, table in tables.items() if table["method"] == "recompute"} == {}
        assert_equal_to_their_queries(lake, INCREMENTAL)


def test_the_rest_recompute_and_say_why(lake):
    queries = {name: query for name, (query, _) in RECOMPUTED.items()}
    folder = start(lake, queries)
    lake.rows(f"INSERT INTO sales {some_rows(random.Random(1), 5)}")
    tables = folder.run()
    for name, (_, reason) in RECOMPUTED.items():
        assert (tables[name]["method"], reason in tables[name]["reason"]) == ("recompute", True), tables[name]["reason"]
    assert_equal_to_their_queries(lake, queries)


def test_changes_to_the_other_side_of_a_join(lake):
    queries = {name: QUERIES[name] for name in ["joined", "kept_left", "kept_right", "looked_up", "cities", "united"]}
    folder = start(lake, queries)
    lake.rows("UPDATE shops SET shop = 3 WHERE city = 'Wick'")
    incremental = {name for name, table in folder.run().items() if table["method"] == "incremental"}
    assert incremental == {"joined", "kept_right", "cities", "united"}
    assert_equal_to_their_queries(lake, queries)
    lake.rows("INSERT INTO shops VALUES (4, 'Elgin'); INSERT INTO sales VALUES (1, 4, 1, 1, 'a', 1)")
    assert "which both changed" in folder.run()["joined"]["reason"]
    assert_equal_to_their_queries(lake, queries)


def test_views_of_views_and_undo(lake):
    queries = {name: QUERIES[name] for name in ["filtered", "totals"]}
    queries["busy"] = "SELECT shop, amount FROM totals WHERE n > 3"
    queries["by_note"] = "SELECT note, sum(twice) AS twice FROM filtered GROUP BY note"
    folder = start(lake, queries)
    lake.rows(f"INSERT INTO sales {some_rows(random.Random(2), 9)}; DELETE FROM sales WHERE id < 200")
    folder.run()
    assert lake.run("undo", folder.path).returncode == 0
    lake.rows(f"INSERT INTO sales {some_rows(random.Random(3), 4)}")
    assert {table["method"] for table in folder.run().values()} == {"incremental"}
    assert_equal_to_their_queries(lake, queries)


def test_upkeep_of_an_input(lake):
    queries = {name: QUERIES[name] for name in ["filtered", "totals"]}
    folder = start(lake, queries)
    vacuum = "SET spark.databricks.delta.retentionDurationCheck.enabled = false; VACUUM sales RETAIN 0 HOURS"
    for change, reason in [
        (f"INSERT INTO sales {some_rows(random.Random(4), 2)}; OPTIMIZE sales", "2 new rows and 0 removed rows"),
        (f"DELETE FROM sales WHERE id < 300; {vacuum}", "vacuumed"),
        ("ALTER TABLE sales ADD COLUMN more INT; UPDATE sales SET units = 2", "columns of"),
    ]:
        lake.rows(change)
        assert all(reason in table["reason"] for table in folder.run().values()), folder.report
        assert_equal_to_their_queries(lake, queries)


def test_rules_give_what_a_full_run_gives(lake):
    folder = start(lake, {"filtered": QUERIES["filtered"]})
    folder.write(
        "code/a.sql",
        """
        CREATE MATERIALIZED VIEW dropped (CONSTRAINT c EXPECT (units > 1) ON VIOLATION DROP ROW) AS TABLE sales;
        CREATE MATERIALIZED VIEW held (CONSTRAINT c EXPECT (units > 1) ON VIOLATION QUARANTINE) AS TABLE sales;
        CREATE MATERIALIZED VIEW single (UNIQUE (shop) ON VIOLATION DROP ROW) AS SELECT shop FROM sales;
        CREATE MATERIALIZED VIEW wider (shop BIGINT, id BIGINT) AS SELECT id, shop FROM sales;
        CREATE MATERIALIZED VIEW busy (CONSTRAINT c EXPECT (n > 4) ON VIOLATION QUARANTINE)
        AS SELECT shop, count(*) AS n FROM sales GROUP BY shop;
        """,
    )
    names = ["dropped", "held", "held_quarantine", "single", "wider", "busy", "busy_quarantine"]
    folder.run()
    for change in [f"INSERT INTO sales {some_rows(random.Random(5), 9)}", "DELETE FROM sales WHERE id < 400"]:
        lake.rows(change)
        assert folder.run()["dropped"]["method"] == "incremental"
        refreshed = [folder.rows(f"TABLE {name}") for name in names]
        folder.run("--full-refresh-all")
        assert refreshed == [folder.rows(f"TABLE {name}") for name in names]


def test_a_grouped_view_keeps_its_bad_records_and_its_warning(lake):
    lake.rows("CREATE TABLE t AS SELECT * FROM VALUES (1, 10), (2, 20) t(k, v)")
    folder = Folder(lake)
    folder.write("names.csv", "k,name\n1,a\n2,b\n2,c\nbad,d\n")
    folder.write(
        "code/a.sql",
        "CREATE MATERIALIZED VIEW means AS SELECT k, avg(v) AS mean "
        "FROM t JOIN read_files('names.csv', schema => 'k INT, name STRING') USING (k) GROUP BY k",
    )
    folder.run()
    warnings = folder.report["warnings"]
    assert [warning["message"].split()[0] for warning in warnings] == ["avg(v)"]
    lake.rows("INSERT INTO t VALUES (1, 30)")
    assert folder.run()["means"]["method"] == "incremental"
    assert folder.report["warnings"] == warnings
    assert folder.rows("SELECT raw FROM means_quarantine") == ["bad,d"]
