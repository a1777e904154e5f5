"""Reads every column of the public Delta tables, and compares the rows with their authors', which Arrow reads."""

import csv
from datetime import datetime, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

MANY = 10_000


@pytest.fixture(scope="module")
def listing(public_tables):
    with open(public_tables / "delta.tsv", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def comparable(value):
    if isinstance(value, dict):
        return sorted((name, repr(comparable(item))) for name, item in value.items())
    if isinstance(value, (list, tuple)):
        return [comparable(item) for item in value]
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(timezone.utc).replace(tzinfo=None)
    return value


def zone_of(table):
    """Timestamp partition values without a zone are in the session's, which must be the one that recorded the rows."""
    return "America/Los_Angeles" if "golden_data-reader-partition-values" in table else "UTC"


def rows_in(folder):
    """In a form that is equal for equal rows in any order."""
    tables = [pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read() for path in folder.rglob("*.parquet")]
    if sum(map(len, tables)) < MANY:
        return sorted(repr(comparable(row)) for table in tables for row in table.to_pylist())
    whole = pa.concat_tables(tables)
    return whole.sort_by([(name, "ascending") for name in whole.column_names]).columns


def test_row_counts(public_tables, listing, lake):
    """Every column is read: printed, or in a large table hashed."""
    counts = {table["table"]: int(table["live_rows"]) for table in listing}
    script = [
        f"SELECT {'*' if count < MANY else 'count(*), max(hash(*))'} FROM delta.`{public_tables}/delta/{name}`;"
        for name, count in counts.items()
    ]
    found = {
        name: answer.get("error") or (len(answer["rows"]) if count < MANY else int(answer["rows"][0][0]))
        for (name, count), answer in zip(counts.items(), lake.answers("\n".join(script)), strict=True)
    }
    assert len(found) == 158
    assert found == counts


def test_rows(public_tables, lake, tmp_path):
    """Where the authors give rows for earlier versions too, those are read by time travel."""
    expected = {}
    for folder in sorted((public_tables / "delta_expected").iterdir()):
        table = f"delta.`{public_tables}/delta/{folder.name}`"
        expected[table] = folder / "latest" if (folder / "latest").is_dir() else folder
        expected |= {f"{table} VERSION AS OF {old.name[1:]}": old for old in folder.glob("v[0-9]*")}
    assert sum("VERSION" not in table for table in expected) == 75

    outputs = [tmp_path / str(number) for number in range(len(expected))]
    script = [
        f"SET TIME ZONE '{zone_of(table)}';\nINSERT OVERWRITE DIRECTORY '{out}' USING parquet SELECT * FROM {table};"
        for table, out in zip(expected, outputs, strict=True)
    ]
    answers = lake.answers("\n".join(script))[1::2]
    faults = {}
    for (table, wanted), out, answer in zip(expected.items(), outputs, answers, strict=True):
        ours, theirs = rows_in(out), rows_in(wanted)
        if "error" in answer or ours != theirs:
            faults[table] = answer.get("error") or next(
                pair for pair in zip([*ours, None], [*theirs, None], strict=False) if pair[0] != pair[1]
            )
    assert not faults
