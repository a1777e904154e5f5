CREATE TABLE t (id INT, s STRUCT<a: INT, b: INT, deep: STRUCT<x: INT, y: INT>>);
INSERT INTO t SELECT id, struct(1, 2, struct(3, 4)) FROM range(1, 5);
-- A value that lacks a field must not silently erase it.
UPDATE t SET s = named_struct('a', 7);
UPDATE t SET s.deep = struct(5, 6);
INSERT INTO t VALUES (9, named_struct('a', 7));
INSERT INTO t BY NAME SELECT named_struct('a', 7) AS s;
MERGE INTO t USING (SELECT 1 AS id, named_struct('b', 9) AS s) u ON t.id = u.id WHEN MATCHED THEN UPDATE SET *;
MERGE INTO t USING (SELECT 9 AS id, named_struct('b', 9) AS s) u ON t.id = u.id WHEN NOT MATCHED THEN INSERT *;
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT id, named_struct('b', 9, 'c', 8, 'deep', named_struct('y', 7)) AS s FROM VALUES (1), (8) AS v(id)) u
ON t.id = u.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 2 AS id, named_struct('b', 9) AS s) u ON t.id = u.id WHEN MATCHED THEN UPDATE SET s = u.s;
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 3 AS id, CAST(NULL AS STRUCT<b: INT>) AS s) u ON t.id = u.id WHEN MATCHED THEN UPDATE SET *;
SELECT * FROM t;
CREATE TABLE short (id INT, code VARCHAR(2), twice INT GENERATED ALWAYS AS (id * 2));
INSERT INTO short VALUES (1, 'x');
CREATE TABLE copied AS SELECT id, code FROM short;
INSERT INTO copied VALUES (1, 'long');
