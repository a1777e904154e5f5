-- A file's statistics are only bounds, and never the answer.
CREATE TABLE t (d DOUBLE, f FLOAT, s STRING, ts TIMESTAMP, m DECIMAL(30,2));
INSERT INTO t SELECT id, id, repeat('long ', 100) || id, timestamp_micros(id * 1001), id / 4 FROM range(5);
SELECT max(d) FROM t;
SELECT min(d), min(f), max(f), count(*) FROM t;
SELECT right(min(s), 6), right(max(s), 6), length(max(s)) FROM t;
SELECT max(ts), max(m) FROM t;
INSERT INTO t (d, f) VALUES (double('NaN'), -1), (7, float('NaN'));
SELECT max(d), min(f), max(f) FROM t;
SELECT d FROM t ORDER BY d DESC LIMIT 2;
SELECT count(*) FROM t WHERE d > 100;
CREATE TABLE plain USING parquet AS SELECT d, s FROM t WHERE d < 5;
SELECT min(d), max(d) FROM plain;
SELECT length(min(s)), right(max(s), 6) FROM plain;
-- A merge narrows its target by the least and greatest key of its source.
CREATE TABLE target AS SELECT s, 0 AS n FROM plain;
MERGE INTO target USING (SELECT s, 1 AS n FROM plain) source ON target.s = source.s WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT count(*), sum(n) FROM target;
