import datetime as dt
from collections.abc import Iterator
from decimal import Decimal

import pandas as pd
import pyarrow as pa
from pyspark.sql import Window
from pyspark.sql import functions as F

scores = spark.createDataFrame(
    [("a", 1, 1.5), ("a", 2, None), ("b", 3, 4.0), (None, 4, 8.0)], "team STRING, n INT, x DOUBLE"
)


@F.udf("int")
def add(a, b=0):
    return None if a is None else a + b


@F.udf("day DATE, parts ARRAY<STRING>, price DECIMAL(5, 2), at TIMESTAMP")
def details(row):
    return dt.date(2026, 1, row.n), [row.team, "!"], Decimal(row.n) / 4, dt.datetime(2026, 1, 1, row.n)


scores.select(add("n"), add(add("n", "n"), b=F.lit(10)).alias("nested"), F.udf(lambda: 7)().alias("text"))
scores.select(details(F.struct("team", "n")).alias("d")).select("d.*")
scores.groupBy(add("n", 0 - F.col("n"))).count()
scores.where(F.udf(lambda team: team == "a", "boolean")("team")).select("n")
_ = spark.udf.register("add_up", add)
spark.sql("SELECT add_up(id, 1), add_up(NULL, 1) AS nothing FROM range(2)")
spark.range(5000).select(F.sum(add(F.col("id").cast("int"))).alias("total"))
scores.select(F.udf(lambda n: 1 // (n - n), "int")("n"))


@F.pandas_udf("double")
def scaled(x: pd.Series, n: pd.Series) -> pd.Series:
    return x * n


@F.pandas_udf("low INT, high INT")
def around(n: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"high": n + 1, "low": n - 1})


@F.pandas_udf("long")
def shifted(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for batch in batches:
        yield batch + 100


@F.pandas_udf("double")
def spread(n: pd.Series) -> float:
    return n.max() - n.min()


scores.select(scaled("x", "n"), around("n"))
spark.range(5000).select(F.sum(shifted("id")).alias("total"))
scores.groupBy("team").agg(spread("n"))
scores.select("n", spread("n").over(Window.orderBy("n").rowsBetween(-2, 0)).alias("recent"))
_ = spark.udf.register("spread_of", spread)
spark.sql("SELECT spread_of(id) FROM range(4)")


def centred(key, group):
    return pd.DataFrame({"team": key[0], "n": group.n - group.n.mean()})


def count_both(left, right):
    return pd.DataFrame([(len(left), len(right))])


def keep_large(frames):
    for frame in frames:
        yield frame[frame.n > 2]


scores.where("n < 4").groupBy("team").applyInPandas(centred, "team STRING, n DOUBLE")
spark.range(20000).groupBy(F.col("id") % 3).applyInPandas(lambda group: group.sum().to_frame().T, "id LONG")
scores.groupBy("team").applyInPandas(lambda group: group[["n"]], "absent INT")
others = spark.createDataFrame([("a",), ("c",)], "team STRING")
scores.groupBy("team").cogroup(others.groupBy("team")).applyInPandas(count_both, "l LONG, r LONG")
scores.mapInPandas(keep_large, scores.schema)
scores.mapInArrow(lambda batches: (batch.select(["n"]) for batch in batches), "n INT")
scores.groupBy("team").applyInArrow(lambda table: pa.table({"rows": [table.num_rows]}), "rows LONG")
