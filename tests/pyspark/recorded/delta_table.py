from delta.tables import DeltaTable
from pyspark.sql import functions as F

path = f"{folder}/stock"
DeltaTable.isDeltaTable(spark, path)
DeltaTable.forPath(spark, path)
stock = (
    DeltaTable.createIfNotExists(spark)
    .location(path)
    .addColumn("id", "INT", nullable=False, comment="key")
    .addColumn("shelf", "STRING")
    .addColumn("count", "INT")
    .partitionedBy("shelf")
    .property("delta.enableChangeDataFeed", "true")
    .execute()
)
bool(DeltaTable.isDeltaTable(spark, path))
stock.detail().select("format", "partitionColumns", "numFiles", "properties")

schema = "id INT, shelf STRING, count INT"
spark.createDataFrame([(1, "a", 5), (2, "a", 0), (3, "b", 7)], schema).write.mode("append").save(path)
_ = stock.update(F.col("shelf") == "b", {"count": F.col("count") + 1})
_ = stock.delete("count = 0")
stock.toDF()

delivery = spark.createDataFrame([(1, "a", 2), (4, "c", 9), (5, "c", 0)], schema)
metrics = (
    stock.alias("s")
    .merge(delivery.alias("d"), F.col("s.id") == delivery.id)
    .whenMatchedDelete("d.count < 0")
    .whenMatchedUpdate(set={"count": "s.count + d.count"})
    .whenNotMatchedInsertAll("d.count > 0")
    .whenNotMatchedBySourceDelete()
    .execute()
)
metrics
wider = delivery.withColumn("note", F.lit("new"))
_ = stock.alias("s").merge(wider.alias("d"), "s.id = d.id").withSchemaEvolution().whenMatchedUpdateAll().execute()
spark.read.load(path)

_ = stock.restoreToVersion(1)
spark.read.load(path)
stock.optimize().where("shelf = 'b'").executeCompaction().count()
stock.history(7).select("version", "operation").orderBy("version")
changes = spark.read.option("readChangeFeed", True).option("startingVersion", 2).option("endingVersion", 3).load(path)
changes.select("id", "count", "_change_type", "_commit_version")
_ = stock.vacuum()

named = (
    DeltaTable.create(spark)
    .tableName("delta_named")
    .addColumn("n", "INT")
    .addColumn("twice", "INT", generatedAlwaysAs="n * 2")
    .execute()
)
spark.createDataFrame([(4,)], "n INT").write.mode("append").saveAsTable("delta_named")
DeltaTable.forName(spark, "delta_named").toDF()
spark.sql("DROP TABLE delta_named")
