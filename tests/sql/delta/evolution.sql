CREATE TABLE t (id INT, s STRUCT<a: INT>);
INSERT INTO t VALUES (1, struct(1));
INSERT INTO t BY NAME SELECT 2 AS id, named_struct('a', 2, 'b', 'x') AS s;
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 1 AS id, 'new' AS note UNION ALL SELECT 2, 'also') u ON t.id = u.id
WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM t;
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 2 AS id, 7L AS n, 8 AS unused) u ON t.id = u.id WHEN MATCHED THEN UPDATE SET n = n;
SELECT * FROM t;
SET spark.databricks.delta.schema.autoMerge.enabled = true;
INSERT INTO t BY NAME SELECT 3L AS id, named_struct('b', 'x', 'a', 3) AS s, true AS flag;
SELECT * FROM t;
RESET spark.databricks.delta.schema.autoMerge.enabled;
SELECT * FROM t VERSION AS OF 1;
CREATE TABLE wide (n INT) TBLPROPERTIES ('delta.enableTypeWidening' = 'true');
INSERT INTO wide VALUES (1);
MERGE WITH SCHEMA EVOLUTION INTO wide USING (SELECT 5000000000 AS n) u ON wide.n = u.n WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM wide;
CREATE TABLE copy LIKE t;
SELECT * FROM copy;
