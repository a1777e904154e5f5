import datetime as dt
from decimal import Decimal

import pandas as pd
from pyspark.sql import Row
from pyspark.sql import functions as F

row = (
    True,
    1,
    2,
    3,
    2**40,
    1.5,
    float("inf"),
    Decimal("-12.50"),
    "żółw, with more than twelve bytes",
    b"\x00\xff",
    dt.date(1969, 12, 31),
    dt.datetime(2026, 3, 1, 12, 30, 0, 123456),
    dt.datetime(1999, 1, 1),
    dt.timedelta(days=-1, seconds=5),
    [[1, None], [], None],
    {"a": [Decimal("1.1")], "b": None},
    (1, ("x",)),
)
schema = """t BOOLEAN, b BYTE, s SHORT, i INT, l LONG, f FLOAT, d DOUBLE, m DECIMAL(20, 2), text STRING, bytes BINARY,
    day DATE, at TIMESTAMP, local TIMESTAMP_NTZ, span INTERVAL DAY TO SECOND, a ARRAY<ARRAY<INT>>,
    map MAP<STRING, ARRAY<DECIMAL(3, 1)>>, r STRUCT<x: INT, y: STRUCT<z: STRING>>"""
every_type = spark.createDataFrame([row, (None,) * len(row)], schema)
every_type
every_type.select(F.col("*")).limit(0)
every_type._show_string(truncate=False, vertical=True)
spark.range(1).select(*[F.lit(value).alias(f"c{i}") for i, value in enumerate(row[:14]) if i != 7])
spark.range(1).select(F.lit(None), F.lit([1, 2]), F.lit(Decimal("1.50")) + F.lit(Decimal("1E+3")) > 1001)
spark.createDataFrame([Row(a=1, b=[Row(c="x")])])
spark.createDataFrame([{"b": 1.5, "a": "x"}])
spark.createDataFrame([1, 2], "int")
spark.createDataFrame([], "a INT NOT NULL").schema
spark.createDataFrame(pd.DataFrame({"n": [1, 2], "s": ["a", None], "at": pd.to_datetime(["2026-01-01", None])}))
every_type.select("i", "d", "at").toPandas().to_dict("list")
spark.sql("SELECT 1 AS a, 2 AS a, named_struct('x', 1, 'x', 2) AS s")

# More rows than one chunk, one batch or one message holds.
many = spark.createDataFrame(
    [(i, f"row {i:>40}", [i] * (i % 3)) for i in range(30000)], "i INT, s STRING, a ARRAY<INT>"
)
many.agg(F.sum("i"), F.max("s"), F.sum(F.size("a")))
sum(len(row.s) + sum(row.a) for row in many.collect())
spark.range(1_200_000).toPandas()["id"].is_monotonic_increasing
