"""What the ledger says of each kind of step, and that counting changes nothing."""

import pytest

TABLES = """
CREATE TABLE orders USING {format} AS SELECT * FROM VALUES
  (1, 'paid', 'DE', 10, '5'), (2, 'paid', 'DE', NULL, '6'), (3, 'open', 'US', 0, 'n/a'), (4, 'paid', 'XX', 40, '7'),
  (4, 'paid', 'XX', 40, '7'), (5, 'open', NULL, 50, 'n/a') AS t(id, status, country, amount, size);
CREATE TABLE countries USING {format} AS SELECT * FROM VALUES
  ('DE', 'Germany'), ('DE', 'Deutschland'), ('US', 'USA'), ('FR', 'France') AS t(code, name);
CREATE VIEW paid AS SELECT * FROM orders WHERE status = 'paid';
"""

CASES = {
    "SELECT * FROM orders WHERE amount > 0 AND status != 'open' AND id IN (1, 2)": [
        ("failed amount > 0", 2),
        ("failed status != 'open'", 1),
        ("failed id IN (1, 2)", 2),
    ],
    "SELECT * FROM orders WHERE status != 'open' AND amount > 0": [
        ("failed status != 'open'", 2),
        ("failed amount > 0", 1),
    ],
    "SELECT DISTINCT * FROM paid": [("failed status = 'paid'", 2), ("duplicate row", 1)],
    "SELECT * FROM orders QUALIFY row_number() OVER (PARTITION BY status ORDER BY id DESC) = 1": [
        ("duplicate status: row_number() = 1 keeps the first by id DESC", 4)
    ],
    "SELECT id, name FROM orders o JOIN countries c ON country = code": [
        ("no match in countries on country = code", 3),
        ("multiplied by the join with countries on country = code", 2),
        ("of countries never matched", 1),
    ],
    "SELECT id, name FROM orders, countries WHERE id > 1 AND country = code": [
        ("no match in countries on country = code", 3),
        ("multiplied by the join with countries on country = code", 2),
        ("of countries never matched", 1),
        ("failed id > 1", 2),
    ],
    "SELECT id, name FROM orders FULL JOIN countries ON country = code AND name < 'E'": [
        ("kept without a match in countries on country = code AND name < 'E'", 4),
        ("added from countries, unmatched", 3),
    ],
    "SELECT * FROM orders WHERE country NOT IN (SELECT code FROM countries)": [
        ("failed country NOT IN (SELECT ...)", 4)
    ],
    "SELECT * FROM orders o WHERE EXISTS (SELECT 1 FROM countries WHERE code = o.country)": [
        ("failed EXISTS (SELECT ...)", 3)
    ],
    "SELECT * FROM orders ANTI JOIN countries ON country = code": [
        ("excluded by a match in countries on country = code", 3)
    ],
    "SELECT id, n FROM orders o, LATERAL (SELECT name AS n FROM countries WHERE code = o.country)": [
        ("no match in a lateral subquery", 3),
        ("multiplied by the join with a lateral subquery", 2),
    ],
    "SELECT status, count(*) AS n FROM orders GROUP BY status HAVING count(*) > 2": [
        ("folded into groups by status", 4),
        ("failed count(1) > 2", 1),
    ],
    "SELECT count(*) AS n FROM orders WHERE id > 9": [("failed id > 9", 6), ("the total of no rows", 1)],
    "SELECT id, explode(split(country, 'E')) AS part FROM orders": [
        ("nothing for explode(split(country, 'E', -1))", 1),
        ("added by explode(split(country, 'E', -1))", 2),
    ],
    "SELECT country FROM orders UNION SELECT code FROM countries": [
        ("added by union with countries", 4),
        ("duplicate country", 5),
    ],
    "SELECT country FROM orders EXCEPT SELECT code FROM countries": [
        ("duplicate country", 2),
        ("also in countries (EXCEPT)", 2),
    ],
    "SELECT * FROM orders LIMIT 2": [("cut by LIMIT 2", 4)],
    "SELECT * FROM paid LIMIT 1 OFFSET 1": [("failed status = 'paid'", 2), ("cut by LIMIT 1 OFFSET 1", 3)],
    "WITH totals AS (SELECT status, sum(amount) AS total FROM orders GROUP BY status) "
    "SELECT * FROM totals WHERE total = (SELECT max(total) FROM totals)": [
        ("folded into groups by status", 4),
        ("failed total = (SELECT ...)", 1),
    ],
    "WITH ids AS (SELECT DISTINCT id FROM orders) SELECT a.id FROM ids a JOIN ids b ON a.id = b.id + 2": [
        ("duplicate id", 1),
        ("no match in ids on id = (id + 2)", 2),
        ("of ids never matched", 2),
    ],
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT * FROM n WHERE i > 2": [
        ("failed i > 2", 2)
    ],
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n LIMIT 3": [],
    "WITH RECURSIVE nums(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM nums WHERE i < 5) "
    "SELECT a.i FROM nums a JOIN nums b ON a.i = b.i AND a.i > 1": [
        ("no match in nums on i AND i > 1", 1),
        ("of nums never matched", 1),
    ],
    "SELECT * FROM range(1000000000000, 0, -3) LIMIT 2": [("cut by LIMIT 2", 333333333332)],
    # Nothing matches, so the engine need not read the other side.
    "SELECT id FROM paid JOIN (SELECT * FROM countries WHERE name = 'Peru') ON country = code": [
        ("failed status = 'paid'", 2),
        ("failed name = 'Peru'", 4),
        ("no match in countries on country = code", 4),
    ],
    # The plain query never casts 'n/a'.
    "SELECT * FROM (SELECT status, CAST(size AS INT) AS n FROM orders) WHERE status = 'paid' AND n > 5": [
        ("failed status = 'paid'", 2),
        ("failed n > 5", 1),
    ],
    "SELECT a.id FROM orders a JOIN orders b ON CAST(a.size AS INT) = b.id WHERE a.status = 'paid'": [
        ("no match in orders on CAST(size AS INT) = id", 5),
        ("of orders never matched", 5),
    ],
}


@pytest.mark.parametrize("table_format", ["delta", "iceberg"])
def test_figures_and_results(books, lake, table_format):
    queries = list(CASES)
    writes = "".join(f"CREATE TABLE t{i} USING {table_format} AS {query};\n" for i, query in enumerate(queries))
    books.write(TABLES.format(format=table_format) + writes)
    answers = lake.answers("".join(f"SELECT * FROM t{i};\n{query};\n" for i, query in enumerate(queries)))
    for i, query in enumerate(queries):
        assert books.figures(f"t{i}") == CASES[query], query
        assert sorted(answers[2 * i]["rows"], key=str) == sorted(answers[2 * i + 1]["rows"], key=str), query


def test_an_error_of_the_query_itself_still_fails_the_write(books, lake):
    books.write(TABLES.format(format="delta"))
    done = lake.run("sql", "--ledger", "-e", "CREATE TABLE t AS SELECT CAST(size AS INT) n FROM orders WHERE id > 1")
    assert done.returncode == 1
    assert done.stderr.startswith("[CAST_INVALID_INPUT]")
    assert lake.rows("SHOW TABLES LIKE 't'") == []


def test_random_conditions_are_counted_as_they_fell(books, lake):
    books.write("CREATE TABLE t AS SELECT id FROM range(5000) WHERE id >= 1000 AND rand() < 0.5 LIMIT 1500")
    (_, low), (_, unlucky), (_, cut) = books.figures("t")
    assert (low, unlucky + cut) == (1000, 2500)
    assert 1500 < unlucky < 2500
    assert lake.rows("SELECT count(*) FROM t") == [["1500"]]


def test_order_and_seeded_values_are_kept(books, lake):
    query = "SELECT id, rand(7) AS r FROM (SELECT * FROM range(9000) ORDER BY id DESC) WHERE id % 7 = 0 LIMIT 5"
    books.write(f"CREATE TABLE t AS {query}")
    assert lake.rows("SELECT * FROM t") == lake.rows(query)


def test_showing_rows(books, lake):
    books.write(
        TABLES.format(format="delta")
        + "CREATE TABLE t AS SELECT id FROM orders JOIN countries ON country = code WHERE amount > 0 AND id < 9"
    )
    assert sorted(row["id"] for row in books.shown("t", "no match")) == ["4", "4", "5"]
    assert books.shown("t", "unused") == [{"code": "FR", "name": "France"}]
    assert books.shown("t", "5") == []
    assert "[AMBIGUOUS_LEDGER_FIGURE]" in lake.run("ledger", "t", "--show", "countries").stderr
    assert "[4] failed amount > 0" in lake.run("ledger", "t", "--show", "nonsense").stderr
    assert "[LEDGER_CANNOT_REPLAY]" in lake.run("ledger", "t", "--trace", "id = 1").stderr


def test_tables_without_a_current_account(books, lake):
    lake.rows("CREATE TABLE t AS SELECT 1 AS n")
    assert "[LEDGER_NOT_FOUND]" in lake.run("ledger", "t").stderr
    assert "[TABLE_OR_VIEW_NOT_FOUND]" in lake.run("ledger", "u").stderr
    assert lake.run("ledger", "t", "--show", "1", "--lineage").returncode == 2

    books.write("INSERT INTO t VALUES (2), (3)")
    lake.rows("DELETE FROM t")
    done = lake.run("ledger", "t")
    assert "default.t: 2 read = 2 written" in done.stdout
    assert "version 1 of t, which is now at version 2" in done.stderr

    stored = lake.path / "default/t/_lochan/ledger.json"
    stored.write_text(stored.read_text().replace('"format_version":1', '"format_version":2'))
    assert "A newer Lochan" in lake.run("ledger", "t").stderr
    stored.write_text("{")
    assert "damaged" in lake.run("ledger", "t").stderr
