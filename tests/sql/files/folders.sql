-- Partition folders, with their types inferred.
INSERT OVERWRITE DIRECTORY '${scratch}/t/y=2025/d=2026-01-31/k=a%2Fb' USING text SELECT '1,a';
INSERT OVERWRITE DIRECTORY '${scratch}/t/y=2026/d=__HIVE_DEFAULT_PARTITION__/k=1' USING text SELECT '2,b';
INSERT OVERWRITE DIRECTORY '${scratch}/t/y=2026/d=2026-02-01/k=x y' USING text SELECT '3,c';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/t');
SELECT * FROM v;
SELECT _c0 FROM v WHERE y = 2026 AND d IS NULL;
SELECT y, count(*) FROM v GROUP BY y;
SELECT _c0, _metadata.file_size, _metadata.file_block_start, _metadata.file_path LIKE 'file:/%', regexp_extract(_metadata.file_path, 'k=([^/]*)') FROM csv.`${scratch}/t`;
CREATE OR REPLACE TEMPORARY VIEW v (y STRING, n INT, s STRING) USING csv OPTIONS (path '${scratch}/t');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/t', recursiveFileLookup true);
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/t/y=2026');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/t/y=2026', basePath '${scratch}/t');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/t/y=202{5,7}/*/k=[a-c]*');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (n INT) USING csv OPTIONS (path '${scratch}/t', pathGlobFilter '*.{csv,txt}');
SELECT * FROM v;
SELECT * FROM csv.`${scratch}/missing`;
SELECT * FROM csv.`${scratch}/t/nothing*`;

-- Folders that name no partition are not read.
INSERT OVERWRITE DIRECTORY '${scratch}/n' USING text SELECT '1';
INSERT OVERWRITE DIRECTORY '${scratch}/n/inner' USING text SELECT '2';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/n');
SELECT * FROM v;

-- Parquet files with different columns.
INSERT OVERWRITE DIRECTORY '${scratch}/p/k=1' USING parquet SELECT 1 AS a, named_struct('x', 1) AS s;
INSERT OVERWRITE DIRECTORY '${scratch}/p/k=2' USING parquet SELECT 'b' AS b, named_struct('y', 2) AS s;
SELECT * FROM parquet.`${scratch}/p` WHERE k = 1;
CREATE OR REPLACE TEMPORARY VIEW v USING parquet OPTIONS (path '${scratch}/p', mergeSchema true);
SELECT * FROM v;
SELECT k, _metadata.row_index, _metadata.file_block_start FROM parquet.`${scratch}/p`;
INSERT OVERWRITE DIRECTORY '${scratch}/p/k=3' USING parquet SELECT 'a' AS a;
CREATE OR REPLACE TEMPORARY VIEW v USING parquet OPTIONS (path '${scratch}/p', mergeSchema true);
