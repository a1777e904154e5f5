"""Small tests of the kind that users write, each with a lake of its own."""

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.testing import assertDataFrameEqual


def totals_by_parity(frame):
    return frame.groupBy((F.col("n") % 2).alias("odd")).agg(F.sum("n").alias("total"))


@pytest.mark.parametrize("size", range(2, 52))
def test_each_test_has_an_empty_lake(spark, size):
    numbers = spark.createDataFrame([(n,) for n in range(size)], "n INT")
    totals_by_parity(numbers).write.saveAsTable("totals")  # fails if the table exists
    expected = [(0, sum(range(0, size, 2))), (1, sum(range(1, size, 2)))]
    assert sorted(map(tuple, spark.table("totals").collect())) == expected


def test_code_under_test_finds_the_fixtures_session(spark):
    assert SparkSession.builder.master("local[1]").getOrCreate() is spark
    assert SparkSession.getActiveSession() is spark


def test_pysparks_own_assertions_work(spark):
    assertDataFrameEqual(spark.range(2), spark.createDataFrame([(1,), (0,)], "id LONG"))
