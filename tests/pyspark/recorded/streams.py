from pathlib import Path

from pyspark.sql import functions as F

landing = Path(folder, "landing")
landing.mkdir()
copy = f"{folder}/copy"


def run(stream, checkpoint, **options):
    writer = stream.writeStream.option("checkpointLocation", f"{folder}/{checkpoint}").trigger(availableNow=True)
    query = (writer.foreachBatch(options.pop("each")) if "each" in options else writer).start(**options)
    query.awaitTermination()
    return sum(progress["numInputRows"] for progress in query.recentProgress)


def files():
    return spark.readStream.schema("id INT").option("maxFilesPerTrigger", 1).json(str(landing))


files().isStreaming, spark.range(1).isStreaming
_ = (landing / "a.json").write_text('{"id": 1}\n{"id": 2}\n'), (landing / "b [1].json").write_text('{"id": 3}\n')
_ = spark.sql(f"CREATE TABLE delta.`{copy}` (id INT) USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true)")
run(files(), "one", format="delta", path=copy)
run(files(), "one", format="delta", path=copy)
spark.sql(f"DESCRIBE HISTORY delta.`{copy}`").select("version", "operation")

# A table as the source, joined with a static frame, to plain files.
names = spark.createDataFrame([(1, "one"), (4, "four")], "id INT, name STRING")
named = spark.readStream.format("delta").load(copy).join(names, "id", "left")
run(named, "two", format="parquet", path=f"{folder}/named")
_ = (landing / "c.json").write_text('{"id": 4}\n')
run(files(), "one", format="delta", path=copy)
_ = spark.sql(f"OPTIMIZE delta.`{copy}`")
run(named, "two", format="parquet", path=f"{folder}/named")
spark.read.parquet(f"{folder}/named")

# A change stops a stream of appends, unless it is skipped; the change feed carries it.
seen = []
feed = spark.readStream.format("delta").option("readChangeFeed", True).load(copy).select("id", "_change_type")
_ = run(feed, "three", each=lambda batch, number: seen.append((number, sorted(map(tuple, batch.collect())))))
_ = spark.sql(f"UPDATE delta.`{copy}` SET id = 10 WHERE id = 1")
_ = run(feed, "three", each=lambda batch, number: seen.append((number, sorted(map(tuple, batch.collect())))))
seen
run(named, "two", format="parquet", path=f"{folder}/named")
skipping = spark.readStream.format("delta").options(skipChangeCommits=True, startingVersion=3).load(copy)
run(skipping.select(F.col("id") * 2), "four", format="memory", queryName="doubled")
spark.table("doubled")
