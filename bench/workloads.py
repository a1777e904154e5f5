"""The benchmark's work."""

from dataclasses import dataclass, field
from pathlib import Path

ORDERS = {
    "id": "BIGINT",
    "day": "DATE",
    "customer": "BIGINT",
    "quantity": "INT",
    "price": "DECIMAL(12,2)",
    "status": "STRING",
    "note": "STRING",
}
WIDE = {f"c{i}": ["BIGINT", "DECIMAL(12,2)", "STRING", "DATE"][i % 4] for i in range(200)}
ROWS = 4_000_000
WIDE_ROWS = 200_000
SMALL_FILES = 10_000
ROWS_IN_SMALL_FILE = 10
MERGED_FILES = 16


def ddl(columns: dict[str, str]) -> str:
    return ", ".join(f"{name} {kind}" for name, kind in columns.items())


@dataclass(frozen=True)
class Load:
    """A CSV file with a header, into a new table."""

    file: str
    columns: dict[str, str] = field(default_factory=lambda: ORDERS)
    has_line_breaks: bool = False
    has_bad_rows: bool = False


@dataclass(frozen=True)
class Merge:
    """An upsert of a Parquet file into the orders, by id."""

    file: str


@dataclass(frozen=True)
class Optimize:
    """Compacts a table of many small files."""


Work = Load | Merge | Optimize
WORKLOADS: dict[str, Work] = {
    "quotes": Load("quotes.csv"),
    "line-breaks": Load("line_breaks.csv", has_line_breaks=True),
    "200-columns": Load("wide.csv", WIDE),
    "bad-rows": Load("bad_rows.csv", has_bad_rows=True),
    "merge-all-columns": Merge("all_columns.parquet"),
    "merge-recent-keys": Merge("recent_keys.parquet"),
    "optimize": Optimize(),
}


def starting_table(work: Work, table_format: str, data: Path, scale: float) -> list[str]:
    """The statements that make the table `t` that every engine starts from."""
    if isinstance(work, Load):
        return []
    rows = round(ROWS * scale) if isinstance(work, Merge) else round(SMALL_FILES * scale) * ROWS_IN_SMALL_FILE
    in_file = rows // MERGED_FILES if isinstance(work, Merge) else ROWS_IN_SMALL_FILE
    return [
        f"SET spark.sql.files.maxRecordsPerFile = {in_file}",
        f"CREATE TABLE t USING {table_format} AS SELECT * FROM parquet.`{data}/orders.parquet` WHERE id < {rows}",
    ]


def merge_sql(work: Merge, data: Path) -> str:
    return (
        f"MERGE INTO t USING (SELECT * FROM parquet.`{data / work.file}`) s ON t.id = s.id "
        "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    )
