CREATE TABLE d (id INT, p STRING) USING delta PARTITIONED BY (p) TBLPROPERTIES (
  'delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name', 'delta.checkpointInterval' = '2');
CREATE TABLE i (id INT, p STRING) USING iceberg PARTITIONED BY (p) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
CREATE TABLE i3 (id INT, p STRING) USING iceberg TBLPROPERTIES (
  'write.delete.mode' = 'merge-on-read', 'format-version' = '3');
CREATE TABLE plain USING csv AS VALUES (1, 'a'), (2, 'a'), (3, 'b') AS t(id, p);
INSERT INTO d SELECT * FROM plain;
INSERT INTO i SELECT * FROM plain;
INSERT INTO i3 SELECT * FROM plain;
DELETE FROM d WHERE id = 2;
DELETE FROM i WHERE id = 2;
DELETE FROM i3 WHERE id = 2;
ALTER TABLE d RENAME COLUMN id TO n;
ALTER TABLE i RENAME COLUMN id TO n;
ALTER TABLE i3 RENAME COLUMN id TO n;
CREATE FUNCTION twice(x INT) RETURN 2 * x;
CREATE VIEW doubled AS SELECT twice(n) AS n FROM d;
