"""Runs a file of PySpark statements, and notes what each bare expression gives or raises.

To record a file's answers, run this with real Spark and Delta Lake: `spark-submit transcript.py recorded/NAME.py`.
"""

import ast
import json
import sys
import tempfile
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession


def answer_of(value, source):
    if not isinstance(value, DataFrame):
        return {"value": repr(value)}
    rows = [repr(tuple(row)) for row in value.collect()]
    is_ordered = "orderBy" in source and ".over(" not in source
    return {"schema": value.schema.simpleString(), "rows": rows if is_ordered else sorted(rows)}


def answers(path, spark, folder):
    """Yields each expression's text and answer. The file sees `spark`, and `folder`, which is empty."""
    names = {"spark": spark, "folder": str(folder), "__name__": "__main__"}
    for statement in ast.parse(Path(path).read_text(encoding="utf-8")).body:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement], []), path, "exec"), names)
            continue
        source = ast.unparse(statement)
        try:
            yield source, answer_of(eval(compile(ast.Expression(statement.value), path, "eval"), names), source)
        except PySparkException as error:
            yield source, {"error": type(error).__name__, "class": error.getCondition()}


def record(path, spark):
    with tempfile.TemporaryDirectory() as folder:
        lines = [json.dumps(answer, ensure_ascii=False) + "\n" for _, answer in answers(path, spark, folder)]
    Path(path).with_suffix(".expected").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    record(sys.argv[1], SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate())
