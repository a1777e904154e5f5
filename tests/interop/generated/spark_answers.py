"""Spark's answers to a suite, in the form of `lochan sql --format results`.

Spark's cost here is all in planning and in starting jobs, so this avoids jobs, shuffles and generated code.
"""

import json
import logging
import os
import re
from concurrent.futures import ThreadPoolExecutor

from pyspark.sql import SparkSession
from pyspark.sql.types import StructType

BATCH_SIZE = 16
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.driver.memory": "3g",
    "spark.driver.extraJavaOptions": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
    # The older Java classes have another calendar before 1583.
    "spark.sql.datetime.java8API.enabled": "true",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.leafNodeDefaultParallelism": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "100",
    "spark.sql.artifact.isolation.enabled": "false",
}
# Over rows in memory, Spark's optimiser computes a projection or a filter itself.
NEEDS_NO_JOB = re.compile(r"SELECT id(, (?!.* OVER \().*)? FROM t( WHERE .*)?", re.S)


def failure(error):
    named = re.search(r"\[([A-Z][A-Z0-9_.]{4,})\]", str(error))
    return {"error": {"class": named and named[1], "message": str(error).strip()[:1000]}}


def as_text(query, number, width):
    """Queries of any schema in one shape, so that a union can run many as one job."""
    names = [f"c{index}" for index in range(width)]
    cells = ", ".join(f"CAST({name} AS STRING)" for name in names)
    return f"SELECT {number}, to_json(array({cells})) FROM ({query}) AS answer({', '.join(names)})"


def collect(session, texts, answers):
    """Fills in the rows of each numbered query. A batch that fails is halved, down to the queries at fault."""
    try:
        rows = session.sql(" UNION ALL ".join(text for _, text in texts)).collectAsList().toString()
    except Exception as error:
        if len(texts) == 1:
            answers[texts[0][0]] = failure(error)
        else:
            collect(session, texts[: len(texts) // 2], answers)
            collect(session, texts[len(texts) // 2 :], answers)
        return
    for number, cells in json.loads(rows):
        answers[number]["rows"].append(cells)


def collect_all(session, texts, answers, likely_to_fail):
    batched = [text for text in texts if text[0] not in likely_to_fail]
    for start in range(0, len(batched), BATCH_SIZE):
        collect(session, batched[start : start + BATCH_SIZE], answers)
    for text in texts:
        if text[0] in likely_to_fail:
            collect(session, [text], answers)


def spark_answers(spark, setup, queries, likely_to_fail):
    """The queries whose positions are in `likely_to_fail` run alone. That saves time and changes no answer."""
    # The JVM's own session: PySpark's wrappers make many round trips for each call.
    session = spark._jsparkSession.newSession()
    for statement in setup:
        session.sql(statement)
    view = session.table("t")
    rows = session.createDataFrame(view.collectAsList(), view.schema())
    rows.createOrReplaceTempView("t")

    answers, without_job, with_job = [], [], []
    for number, query in enumerate(queries):
        try:
            schema = StructType.fromJson(json.loads(session.sql(query).schema().json()))
        except Exception as error:
            answers.append(failure(error))
            continue
        answers.append({"columns": [{"name": f.name, "type": f.dataType.simpleString()} for f in schema], "rows": []})
        if NEEDS_NO_JOB.fullmatch(query):
            without_job.append((number, as_text(query, number, len(schema))))
        else:
            # The hint has the rows stored in their types before they become text, as they are for a user.
            with_job.append((number, as_text(f"SELECT /*+ COALESCE(1) */ * FROM ({query})", number, len(schema))))
    collect_all(session, without_job, answers, likely_to_fail)
    rows.coalesce(1).createOrReplaceTempView("t")
    collect_all(session, with_job, answers, likely_to_fail)
    return answers


class SparkForSuites:
    """A peer; see peer.py."""

    def __init__(self, _folder):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        logging.disable()
        self.session = SparkSession.builder.master("local[4]").config(map=SETTINGS).getOrCreate()

    def answers(self, *suites):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda suite: spark_answers(self.session, *suite), suites))
