"""The warning about sums of values that a join has repeated."""

import pytest

TABLES = """
CREATE TABLE payments AS SELECT * FROM VALUES
  (1, 100.50, 'card'), (2, 20.00, 'cash'), (3, 7.00, 'card') AS t(id, paid, way);
CREATE TABLE items AS SELECT * FROM VALUES (1, 1, 2), (1, 2, 1), (1, 3, 5), (2, 1, 4) AS t(id, line, qty);
CREATE TABLE wide AS SELECT * FROM payments JOIN items USING (id);
CREATE TABLE copy AS SELECT id, round(paid) AS amount FROM wide;
"""
JOINED = "payments JOIN items USING (id)"
PAID = ("120.50", "321.50")

CASES = {
    f"SELECT sum(paid) s FROM {JOINED}": PAID,
    f"SELECT way, avg(paid) s FROM {JOINED} GROUP BY way": PAID,
    f"SELECT sum(paid) OVER () s FROM {JOINED}": PAID,
    f"SELECT sum(half) s FROM (SELECT paid * 2 AS half FROM {JOINED} WHERE line < 3)": ("241.00", "442.00"),
    "SELECT sum(paid) s FROM items JOIN payments USING (id)": PAID,
    "SELECT sum(CAST(id AS BIGINT)) s FROM payments LEFT JOIN items USING (id)": ("6", "8"),
    "SELECT sum(paid) s FROM wide": PAID,
    "SELECT sum(amount) s FROM copy": PAID,
    "SELECT sum(paid) s FROM wide WHERE line > 1": ("100.50", "201.00"),
    f"SELECT sum(qty) s FROM {JOINED}": None,
    f"SELECT sum(qty * paid) s FROM {JOINED}": None,
    f"SELECT count(*) a, max(paid) b, count(DISTINCT way) c, sum(DISTINCT paid) d, stddev(paid) e FROM {JOINED}": None,
    f"SELECT sum(paid) s FROM {JOINED} WHERE line = 1": None,
    f"SELECT sum(paid) FILTER (WHERE line = 1) s FROM {JOINED}": None,
    f"SELECT sum(paid) s FROM (SELECT DISTINCT id, paid FROM {JOINED})": None,
    "SELECT sum(paid) s FROM payments JOIN (SELECT id FROM items GROUP BY id) USING (id)": None,
    "SELECT sum(paid) s FROM payments SEMI JOIN items USING (id)": None,
    "SELECT sum(qty) a, sum(qty * paid) b FROM wide": None,
    "SELECT sum(paid) s FROM wide WHERE line = 1": None,
    "SELECT sum(paid) s FROM (SELECT DISTINCT id, paid FROM wide)": None,
    "SELECT sum(p) s FROM (SELECT max(paid) AS p FROM wide GROUP BY id)": None,
}


@pytest.mark.parametrize("table_format", ["delta", "iceberg"])
def test_totals_before_and_after(books, table_format):
    writes = "".join(f"CREATE TABLE t{i} AS {query};\n" for i, query in enumerate(CASES))
    books.write(f"SET spark.sql.sources.default = {table_format};\n{TABLES}{writes}")
    for i, (query, totals) in enumerate(CASES.items()):
        repeats = [warning["repeat"] for warning in books.ledger(f"t{i}")["warnings"]]
        assert [(repeat["sum_before"], repeat["sum_after"]) for repeat in repeats] == ([totals] if totals else []), (
            query
        )


def test_the_words_name_column_join_and_totals(books):
    books.write(TABLES)
    # Another process, which has only what the first one stored.
    printed = books.write("CREATE TABLE t AS SELECT sum(paid) AS total, count(way) AS n FROM wide")
    assert (
        "Warning: default.t: sum(paid) takes some values more than once: the join of payments with items on id "
        "repeated them. In default.wide, the total of paid is 321.50 after the join, but 120.50 before it."
    ) in printed
    assert "the count of way is 4 after the join, but 2 before it" in printed


def test_a_table_that_was_mended_is_not_held_against_its_readers(books, lake):
    books.write(TABLES)
    lake.rows("DELETE FROM wide WHERE line > 1")
    assert "Warning" not in books.write("CREATE TABLE t AS SELECT sum(paid) AS total FROM wide")
