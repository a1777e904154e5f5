"""Writes the benchmark's input files: data.py tables|pipeline FOLDER SCALE

It is a program of its own because a child's peak memory starts from its parent's.
"""

import sys
from pathlib import Path

import duckdb
from workloads import ROWS, WIDE, WIDE_ROWS

PIPELINE_ROWS = 10_000_000
PIPELINE_FILES = 100


def orders_sql(first: int, end: int, seed: int = 0) -> str:
    """For DuckDB. Another seed gives other values in every column but the id."""

    def drawn(salt: int, count: int) -> str:
        return f"(hash(i, {salt}, {seed}) % {count})::BIGINT"

    return f"""
        SELECT i AS id, DATE '2020-01-01' + (i // 5000 + {seed})::INT AS day, {drawn(1, 200_000)} AS customer,
            (1 + {drawn(2, 50)})::INT AS quantity, ({drawn(3, 100_000)} / 100)::DECIMAL(12,2) AS price,
            ['placed', 'paid', 'shipped', 'returned'][1 + {drawn(4, 4)}] AS status,
            'parcel ' || {drawn(5, 10**9)} || ' left at door ' || {drawn(6, 1000)} AS note
        FROM range({first}, {end}) t(i)"""


def wide_sql(rows: int) -> str:
    forms = {
        "BIGINT": "{}",
        "DECIMAL(12,2)": "({} / 100)::DECIMAL(12,2)",
        "STRING": "'v' || {} % 500",
        "DATE": "DATE '2020-01-01' + ({} % 2000)::INT",
    }
    values = (f"{forms[kind].format(f'(hash(i, {name!r}) % 100000)::BIGINT')} AS {name}" for name, kind in WIDE.items())
    return f"SELECT {', '.join(values)} FROM range({rows}) t(i)"


def write_file(query: str, path: Path) -> None:
    """Made once, and under another name until it is whole."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"unfinished-{path.name}")
        rows = duckdb.sql(query)
        write = rows.write_csv if path.suffix == ".csv" else rows.write_parquet
        write(str(unfinished))
        unfinished.rename(path)


def prepare_tables(data: Path, scale: float) -> None:
    rows = round(ROWS * scale)
    orders = f"({orders_sql(0, rows)})"
    others = f"({orders_sql(0, rows + rows // 1000, seed=1)})"
    files = {
        "quotes.csv": f"""SELECT * REPLACE ('"' || status || '", ' || note AS note) FROM {orders}""",
        "line_breaks.csv": f"SELECT * REPLACE (replace(note, ' left', chr(10) || 'left') AS note) FROM {orders}",
        "wide.csv": wide_sql(round(WIDE_ROWS * scale)),
        "bad_rows.csv": f"SELECT * REPLACE (if(id % 100 = 7, 'some', quantity::TEXT) AS quantity) FROM {orders}",
        "orders.parquet": f"FROM {orders}",
        "all_columns.parquet": f"FROM {others} WHERE id % 100 = 0 OR id >= {rows}",
        "recent_keys.parquet": f"FROM {others} WHERE id >= {rows - rows // 100}",
    }
    for name, query in files.items():
        write_file(query, data / name)


def prepare_pipeline(data: Path, scale: float) -> None:
    """With one more file, which is the new input."""
    rows = round(PIPELINE_ROWS * scale) // PIPELINE_FILES
    for number in range(PIPELINE_FILES + 1):
        write_file(orders_sql(number * rows, (number + 1) * rows), data / f"landing/orders-{number:03}.csv")


if __name__ == "__main__":
    prepare = prepare_tables if sys.argv[1] == "tables" else prepare_pipeline
    prepare(Path(sys.argv[2]), float(sys.argv[3]))
