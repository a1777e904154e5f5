"""Compares an answer in the `results` format with Spark's."""

import json
import math
import re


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


def assert_agrees(statement, names, ours, sparks, table_format="delta"):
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
