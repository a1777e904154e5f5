"""Runs each file under tests/sql, and compares it with the answers that Spark gave, which stand beside it.

A statement ends with its line, at a semicolon. A comment `-- columns: a, b` above one compares only those columns.
The files in tables/ name no format, and run on both.
"""

import json
import math
import re

import pytest
from harness import ROOT

FOLDER = ROOT / "tests/sql"
FORMATS = ["delta"]
CASES = [
    pytest.param(path, table_format, id=f"{path.relative_to(FOLDER).with_suffix('')}-{table_format}")
    for path in sorted(FOLDER.rglob("*.sql"))
    for table_format in (FORMATS if path.parent.name == "tables" else FORMATS[:1])
]


def read_statements(path):
    """Pairs of a statement's text and the columns to compare, if not all."""
    for block in re.findall(r"(?:.*\n)*?(?!--).*;[ \t]*\n", path.read_text(encoding="utf-8") + "\n"):
        chosen = re.search(r"^-- columns:(.*)", block, re.M)
        yield re.sub(r"(?m)^--.*\n", "", block).strip(), chosen and [name.strip() for name in chosen[1].split(",")]


def has_outer_order(statement):
    depth = 0
    for token in re.findall(r"'(?:\\.|[^'\\])*'|[()]|\border\s+by\b", statement, re.I):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token[0] in "oO":
            return True
    return False


def with_columns(answer, names):
    positions = [[column["name"] for column in answer["columns"]].index(name) for name in names]
    return {
        "columns": [answer["columns"][i] for i in positions],
        "rows": [[row[i] for i in positions] for row in answer["rows"]],
    }


def assert_same_rows(ours, sparks, columns):
    assert len(ours) == len(sparks)
    for our_row, spark_row in zip(ours, sparks, strict=True):
        for our, spark, column in zip(our_row, spark_row, columns, strict=True):
            tolerance = {"double": 1e-9, "float": 1e-6}.get(column["type"])
            # Sums differ in their last digits with the order of their terms. One number in two spellings is a fault.
            if tolerance and our and spark and our != spark and float(our) != float(spark):
                assert math.isclose(float(our), float(spark), rel_tol=tolerance), (our_row, spark_row)
            else:
                assert our == spark, (our_row, spark_row)


def assert_agrees(statement, names, ours, sparks, table_format):
    if "error" in sparks:
        assert "error" in ours, f"Spark fails: {sparks['error']['message']}"
        wanted = (sparks["error"]["class"] or "").partition(".")[0]
        if wanted and (table_format == "delta" or not wanted.startswith("DELTA_")):
            assert ours["error"]["class"].partition(".")[0] == wanted, ours["error"]["message"]
        return
    assert "error" not in ours, ours["error"]["message"]
    if "columns" in sparks:
        ours = with_columns(ours, names) if names else ours
        assert ours["columns"] == sparks["columns"]
        arrange = list if has_outer_order(statement) else lambda rows: sorted(rows, key=json.dumps)
        assert_same_rows(arrange(ours["rows"]), arrange(sparks["rows"]), sparks["columns"])


@pytest.mark.parametrize(("path", "table_format"), CASES)
def test_file(path, table_format, lake, tmp_path):
    def filled(text):
        return text.replace("${scratch}", str(tmp_path / "scratch"))

    (tmp_path / "scratch").mkdir()
    statements = list(read_statements(path))
    recorded = filled(path.with_suffix(".expected").read_text(encoding="utf-8")).rstrip("\n").split("\n")
    script = "\n".join([f"SET spark.sql.sources.default = {table_format};", *(text for text, _ in statements)])
    faults = []
    for (text, names), ours, sparks in zip(statements, lake.answers(filled(script))[1:], recorded, strict=True):
        try:
            assert_agrees(text, names, ours, json.loads(sparks), table_format)
        except AssertionError as fault:
            faults.append(f"{text}\n    {str(fault)[:600]}")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
