"""A small lakehouse for a bike-hire scheme, in ordinary PySpark: landing file, bronze, silver, gold, and an undo.

Run it with `lochan submit examples/pyspark/bike_trips.py`. It runs on Spark with Delta Lake as it is.
"""

import csv
import random
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

from delta import DeltaTable, configure_spark_with_delta_pip

folder = tempfile.TemporaryDirectory()
root = Path(folder.name)

builder = (
    SparkSession.builder.master("local[2]")
    .appName("bike-trips")
    .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.warehouse.dir", str(root / "lake"))
)
spark = configure_spark_with_delta_pip(builder).getOrCreate()
spark.sparkContext.setLogLevel("ERROR")

# A landing file with three faults: a date that does not exist, a trip sent twice, and a negative duration.
random.seed(1)
STATIONS = ["Harbour", "Market", "Museum", "Station Road"]
trips = [[n, f"2026-05-{1 + n % 7:02}", random.choice(STATIONS), random.randint(4, 55)] for n in range(300)]
trips[17][1] = "2026-05-32"
trips[40][3] = -12
trips.append(trips[3])
with open(root / "trips.csv", "w", newline="") as file:
    csv.writer(file).writerows([["trip_id", "day", "station", "minutes"], *trips])

# Bronze keeps what parses. The rest goes to quarantine as it was written.
schema = "trip_id INT, day DATE, station STRING, minutes INT, _corrupt_record STRING"
raw = spark.read.csv(str(root / "trips.csv"), schema=schema, header=True).cache()
raw.where("_corrupt_record IS NULL").drop("_corrupt_record").write.format("delta").saveAsTable("bronze_trips")
raw.where("_corrupt_record IS NOT NULL").select("_corrupt_record").write.format("delta").saveAsTable("quarantine")
spark.table("quarantine").show(truncate=False)

# Silver has each trip once, with its fare.
fare = (F.lit(1) + F.col("minutes") * 0.15).cast("decimal(6,2)")
silver = spark.table("bronze_trips").dropDuplicates(["trip_id"]).where(F.col("minutes") > 0).withColumn("fare", fare)
silver.write.format("delta").saveAsTable("silver_trips")

# A late correction is merged in.
corrections = spark.createDataFrame([(5, 0.0), (6, 0.0)], "trip_id INT, fare DOUBLE")
table = DeltaTable.forName(spark, "silver_trips")
table.alias("t").merge(corrections.alias("c"), "t.trip_id = c.trip_id").whenMatchedUpdate(
    set={"fare": "c.fare"}
).execute()

# Gold ranks the stations.
gold = (
    spark.table("silver_trips")
    .groupBy("station")
    .agg(F.count("*").alias("trips"), F.sum("fare").alias("revenue"))
    .withColumn("rank", F.rank().over(Window.orderBy(F.desc("revenue"))))
)
gold.write.format("delta").saveAsTable("gold_stations")
spark.table("gold_stations").orderBy("rank").show()

# A mistake, and its undoing.
table.delete("station = 'Harbour'")
print("after the delete:", spark.table("silver_trips").count())
table.restoreToVersion(1)
print("after the restore:", spark.table("silver_trips").count())
table.history().select("version", "operation").show(truncate=False)
