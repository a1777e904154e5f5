catalog = spark.catalog
spark.sql("CREATE DATABASE shop COMMENT 'the shop'")
spark.sql(
    "CREATE TABLE shop.items (id INT NOT NULL COMMENT 'key', kind STRING) PARTITIONED BY (kind) COMMENT 'for sale'"
)
spark.sql("CREATE VIEW shop.kinds AS SELECT kind FROM shop.items")
spark.range(1).createTempView("scratch")

catalog.currentCatalog(), catalog.currentDatabase()
[(d.name, d.catalog, d.description) for d in catalog.listDatabases("sho*")]
catalog.databaseExists("shop"), catalog.databaseExists("absent")
catalog.getDatabase("absent")
catalog.listTables("shop")
catalog.listTables("shop", "it*")
catalog.getTable("shop.items")
catalog.getTable("scratch")
catalog.getTable("shop.absent")
[catalog.tableExists(name) for name in ("shop.items", "scratch", "items", "absent.items")]
catalog.listColumns("shop.items")
catalog.functionExists("upper"), catalog.functionExists("absent")

catalog.setCurrentDatabase("shop")
catalog.tableExists("items")
spark.range(3).write.parquet(f"{folder}/numbers")
catalog.createTable("numbers", path=f"{folder}/numbers", source="parquet")
catalog.getTable("numbers").tableType
catalog.cacheTable("numbers")
catalog.isCached("numbers")
catalog.uncacheTable("numbers")
catalog.isCached("numbers")
catalog.dropTempView("scratch"), catalog.dropTempView("scratch")
catalog.setCurrentDatabase("default")
spark.sql("DROP DATABASE shop CASCADE")

spark.conf.set("my.key", 5)
spark.conf.get("my.key"), spark.conf.get("absent.key", "fallback"), spark.conf.get("spark.sql.ansi.enabled")
spark.conf.unset("my.key")
spark.conf.get("my.key")
