"""Spark's answers to a suite, in the form of `lochan sql --format results`."""

import re
from functools import reduce

BATCH_SIZE = 16


def failure(error):
    named = re.search(r"\[([A-Z][A-Z0-9_.]{4,})\]", str(error))
    return {"error": {"class": named and named[1], "message": str(error).strip()[:1000]}}


def as_text(frame, number):
    """Frames of any schema in one shape, so that a union can run many as one job."""
    names = [f"c{index}" for index in range(len(frame.columns))]
    cells = ", ".join(f"CAST({name} AS STRING)" for name in names)
    return frame.toDF(*names).selectExpr(f"{number} AS number", f"array({cells}) AS cells")


def collect(frames, answers):
    """Fills in the rows of each numbered frame. A batch that fails is halved, down to the queries at fault."""
    try:
        rows = reduce(lambda a, b: a.union(b), (frame for _, frame in frames)).collect()
    except Exception as error:
        if len(frames) == 1:
            answers[frames[0][0]] = failure(error)
        else:
            collect(frames[: len(frames) // 2], answers)
            collect(frames[len(frames) // 2 :], answers)
        return
    for number, cells in rows:
        answers[number]["rows"].append(cells)


def spark_answers(spark, setup, queries, likely_to_fail=()):
    """The queries whose positions are in `likely_to_fail` run alone. That saves time and changes no answer."""
    session = spark.newSession()
    for setting in ("shuffle.partitions = 1", "adaptive.enabled = false", "codegen.wholeStage = false"):
        session.sql(f"SET spark.sql.{setting}")
    for statement in setup:
        session.sql(statement)

    answers, batched = [], []
    for number, query in enumerate(queries):
        try:
            frame = session.sql(query)
            columns = [{"name": field.name, "type": field.dataType.simpleString()} for field in frame.schema]
        except Exception as error:
            answers.append(failure(error))
            continue
        answers.append({"columns": columns, "rows": []})
        numbered = (number, as_text(frame, number))
        if number in likely_to_fail:
            collect([numbered], answers)
        else:
            batched.append(numbered)
    for start in range(0, len(batched), BATCH_SIZE):
        collect(batched[start : start + BATCH_SIZE], answers)
    return answers
