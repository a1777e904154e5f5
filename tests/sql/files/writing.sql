CREATE TEMPORARY VIEW src AS SELECT * FROM VALUES
  (1, 'plain', 1.5D, 1.50, DATE'2026-01-31', TIMESTAMP'2026-01-31 10:00:00.123456', true),
  (2, ' a,"b"\\c ', 1e20D, NULL, NULL, NULL, NULL),
  (3, '', double('NaN'), 0.01, NULL, NULL, false),
  (4, NULL, NULL, NULL, NULL, NULL, NULL),
  (5, 'back\\slash\té', NULL, NULL, NULL, NULL, NULL) AS t(id, s, d, n, day, ts, b);
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING csv SELECT /*+ COALESCE(1) */ * FROM src;
SELECT * FROM text.`${scratch}/out`;
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING csv OPTIONS (header true, sep ';', escape '"', nullValue 'NA', dateFormat 'dd.MM.yyyy', ignoreLeadingWhiteSpace false) SELECT /*+ COALESCE(1) */ * FROM src;
SELECT * FROM text.`${scratch}/out`;
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING csv OPTIONS (quoteAll true) SELECT /*+ COALESCE(1) */ * FROM src;
SELECT * FROM text.`${scratch}/out`;
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING csv OPTIONS (compression 'gzip', escapeQuotes false) SELECT /*+ COALESCE(1) */ * FROM src;
SELECT * FROM text.`${scratch}/out`;
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING json SELECT /*+ COALESCE(1) */ * FROM src;
SELECT * FROM text.`${scratch}/out`;
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING json OPTIONS (ignoreNullFields false, timestampFormat 'HH:mm') SELECT /*+ COALESCE(1) */ * FROM src;
SELECT * FROM text.`${scratch}/out`;
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING csv SELECT array(1);
INSERT OVERWRITE DIRECTORY '${scratch}/out' USING text SELECT 1;

CREATE TABLE t_csv (id INT, k STRING, day DATE) USING csv PARTITIONED BY (k, day);
INSERT INTO t_csv VALUES (1, 'a/b=c', DATE'2026-01-31'), (2, NULL, NULL), (3, 'x', DATE'2026-01-31');
INSERT INTO t_csv VALUES (4, 'x', DATE'2026-02-01');
SELECT * FROM t_csv;
INSERT OVERWRITE t_csv VALUES (6, 'y', NULL);
SELECT * FROM t_csv;

CREATE TABLE t_json (id INT, k STRING, day DATE) USING json PARTITIONED BY (k, day);
INSERT INTO t_json VALUES (1, 'a/b=c', DATE'2026-01-31'), (2, NULL, NULL), (3, 'x', DATE'2026-01-31');
INSERT INTO t_json VALUES (4, 'x', DATE'2026-02-01');
SELECT * FROM t_json;
INSERT OVERWRITE t_json VALUES (6, 'y', NULL);
SELECT * FROM t_json;

CREATE TABLE t_parquet (id INT, k STRING, day DATE) USING parquet PARTITIONED BY (k, day);
INSERT INTO t_parquet VALUES (1, 'a/b=c', DATE'2026-01-31'), (2, NULL, NULL), (3, 'x', DATE'2026-01-31');
INSERT INTO t_parquet VALUES (4, 'x', DATE'2026-02-01');
SELECT * FROM t_parquet;
INSERT OVERWRITE t_parquet VALUES (6, 'y', NULL);
SELECT * FROM t_parquet;
