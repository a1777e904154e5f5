-- The same statements by rewriting files and by deletion vectors: results, versions and the change feed.
CREATE TABLE r (id INT, v STRING) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
CREATE TABLE m (id INT, v STRING) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true', 'delta.enableDeletionVectors' = 'true');
INSERT INTO r SELECT id, 'a' FROM range(0, 6, 1, 1);
INSERT INTO m SELECT id, 'a' FROM range(0, 6, 1, 1);
-- columns: num_affected_rows
UPDATE r SET v = if(id = 0, 'a', 'b') WHERE id < 2;
-- columns: num_affected_rows
UPDATE m SET v = if(id = 0, 'a', 'b') WHERE id < 2;
-- columns: num_affected_rows
UPDATE r SET v = 'a' WHERE id = 5;
UPDATE m SET v = 'a' WHERE id = 5;
-- columns: num_affected_rows
DELETE FROM r WHERE id = 99;
DELETE FROM m WHERE id = 99;
-- columns: num_affected_rows
DELETE FROM r WHERE id = 2;
DELETE FROM m WHERE id = 2;
-- columns: num_affected_rows, num_updated_rows, num_deleted_rows, num_inserted_rows
MERGE INTO r USING (SELECT * FROM VALUES (3, 'c'), (4, NULL), (7, 'd') AS s(id, v)) s ON r.id = s.id WHEN MATCHED AND s.v IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
MERGE INTO m USING (SELECT * FROM VALUES (3, 'c'), (4, NULL), (7, 'd') AS s(id, v)) s ON m.id = s.id WHEN MATCHED AND s.v IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
MERGE INTO r USING (SELECT * FROM VALUES (3) AS s(id)) s ON r.id = s.id WHEN MATCHED AND v = 'z' THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (id);
MERGE INTO m USING (SELECT * FROM VALUES (3) AS s(id)) s ON m.id = s.id WHEN MATCHED AND v = 'z' THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (id);
MERGE INTO r USING (SELECT * FROM VALUES (3) AS s(id)) s ON r.id = s.id WHEN MATCHED AND v = 'z' THEN DELETE;
MERGE INTO r USING (SELECT * FROM VALUES (3) AS s(id)) s ON r.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (id);
INSERT INTO r SELECT * FROM r WHERE false;
INSERT INTO r REPLACE WHERE id >= 5 VALUES (8, 'e');
INSERT INTO m REPLACE WHERE id >= 5 VALUES (8, 'e');
INSERT INTO r REPLACE WHERE id >= 5 VALUES (1, 'outside');
SELECT * FROM r;
SELECT * FROM m;
TRUNCATE TABLE r;
-- columns: version, operation
DESCRIBE HISTORY r;
-- columns: version, operation
DESCRIBE HISTORY m;
SELECT _commit_version, _change_type, id, v FROM table_changes('r', 2);
SELECT _commit_version, _change_type, id, v FROM table_changes('m', 2);
CREATE TABLE tracked (id INT, v STRING) TBLPROPERTIES ('delta.enableRowTracking' = 'true');
INSERT INTO tracked SELECT id, 'a' FROM range(0, 4, 1, 1);
UPDATE tracked SET v = 'b' WHERE id = 1;
DELETE FROM tracked WHERE id = 0;
MERGE INTO tracked USING (SELECT * FROM VALUES (2, 'c') AS s(id, v)) s ON tracked.id = s.id WHEN MATCHED THEN UPDATE SET *;
SELECT *, _metadata.row_id, _metadata.row_commit_version FROM tracked;
