"""`lochan submit --ledger`."""

SCRIPT = """
import sys
from pyspark.sql import SparkSession, Window, functions as F

spark = SparkSession.builder.getOrCreate()
orders = spark.createDataFrame(
    [(1, "DE", 5.5), (1, "DE", 5.5), (2, "DE", None), (3, "XX", 1.0), (4, "US", 2.0)],
    "id INT, country STRING, price DOUBLE"
)
orders.write.saveAsTable("orders")
spark.createDataFrame([("DE", "a"), ("DE", "b"), ("US", "c")], "code STRING, tag STRING").write.saveAsTable("tags")

clean = spark.table("orders").dropDuplicates(["id"]).filter(F.col("price").isNotNull() & (F.col("country") != "FR"))
tagged = clean.join(spark.table("tags"), F.col("country") == F.col("code")).cache()
tagged.write.parquet(sys.argv[1])
tagged.groupBy("country").agg(F.sum("price").alias("total")).write.saveAsTable("totals")
spark.read.parquet(sys.argv[1]).agg(F.avg("price").alias("mean")).write.saveAsTable("means")
newest = F.row_number().over(Window.partitionBy("id").orderBy(F.desc("tag")))
tagged.withColumn("n", newest).where("n = 1").drop("n").writeTo("firsts").using("iceberg").create()
print(sorted(map(tuple, spark.table("totals").collect())), sys.argv[2:])
"""


def test_a_script_gets_the_same_account(books, lake, tmp_path):
    script = tmp_path / "job.py"
    script.write_text(SCRIPT)
    done = lake.run("submit", "--ledger", script, tmp_path / "tagged", "--ledger")
    assert done.returncode == 0, done.stderr
    assert done.stdout == "[('DE', 11.0), ('US', 2.0)] ['--ledger']\n"
    assert (
        "totals: 5 read - 1 duplicate - 1 filtered out - 1 without a match + 1 multiplied - 1 folded = 2 written"
    ) in done.stderr
    assert "the total of price is 13 after the join, but 7.5 before it" in done.stderr
    assert "the average of price is 4.3333 after the join, but 3.75 before it" in done.stderr

    assert books.figures("firsts") == [
        ("duplicate id", 1),
        ("failed price IS NOT NULL", 1),
        ("no match in tags on country = code", 1),
        ("multiplied by the join with tags on country = code", 1),
        ("duplicate id: row_number() = 1 keeps the first by tag DESC", 1),
    ]
    assert books.shown("totals", "no match") == [{"id": "3", "country": "XX", "price": "1.0"}]
    assert "default.orders.price (aggregation)" in books.output("ledger", "totals", "--lineage")


def test_the_sales_tutorial_runs_unchanged(lake, shared, tmp_path):
    done = lake.run("submit", "--ledger", shared / "acceptance/sales_lakehouse.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout == (shared / "acceptance/sales_lakehouse.out").read_text()
    assert "bronze_orders: 202 read - 1 filtered out = 201 written" in done.stderr
    assert "silver_orders: 201 read - 1 duplicate - 1 filtered out - 1 without a match = 198 written" in done.stderr
    assert "Warning" not in done.stderr
