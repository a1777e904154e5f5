-- Inference.
INSERT OVERWRITE DIRECTORY '${scratch}/f1' USING text SELECT '{"z": 1, "a": {"y": [1, 2.5], "x": null}, "big": 123456789012345678901234, "mix": 1, "e": "", "none": {}, "list": []}\n{"z": 2, "a": {"w": true}, "big": 1, "mix": {"k": [1, 2.50] }, "e": 3, "s": "\\u00e9\\ud83d\\ude00\\n"}\n\n[{"z": 3}, {\'z\': 4}]';
CREATE OR REPLACE TEMPORARY VIEW v USING json OPTIONS (path '${scratch}/f1');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING json OPTIONS (path '${scratch}/f1', primitivesAsString true);
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING json OPTIONS (path '${scratch}/f1', prefersDecimal true, dropFieldIfAllNull true);
SELECT * FROM v;

-- Bad records.
INSERT OVERWRITE DIRECTORY '${scratch}/f2' USING text SELECT '{"a": 1, "b": {"c": 1, "d": [1]}}\n{"a": "x", "b": {"c": 2}}\n{"a": 3, "b": {"c": "x", "d": [1, "x"]}}\n{"a": 4, "b": \n{"a": 5} trailing\n{"a": 6.5, "A": 1}\n[1, 2]\n[{"a": 7}, 2]\n[{"a": 8}, {"a": "x"}]\n[]\nnull\n7\n{"a": 01}\n{"a": 9, "a": 10}\n{"a": ""}';
CREATE OR REPLACE TEMPORARY VIEW v (a INT, b STRUCT<c: INT, d: ARRAY<INT>>, _corrupt_record STRING) USING json OPTIONS (path '${scratch}/f2');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (a INT, b STRUCT<c: INT, d: ARRAY<INT>>) USING json OPTIONS (path '${scratch}/f2', mode 'DROPMALFORMED');
SELECT * FROM v;
SELECT a FROM v;
SELECT count(*) FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (a INT, b STRUCT<c: INT, d: ARRAY<INT>>) USING json OPTIONS (path '${scratch}/f2', mode 'FAILFAST');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING json OPTIONS (path '${scratch}/f2');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING json OPTIONS (path '${scratch}/f2', mode 'FAILFAST');
SELECT * FROM v;

-- Types.
INSERT OVERWRITE DIRECTORY '${scratch}/f3' USING text SELECT '{"d": "2026-01-31", "t": 86400, "n": "2026-01-31T10:00:00", "m": {"k": 1}, "x": "1,000.555", "b": "AQI=", "f": "NaN", "s": 1.50, "y": 200}';
CREATE OR REPLACE TEMPORARY VIEW v (d DATE, t TIMESTAMP, n TIMESTAMP_NTZ, m MAP<STRING, INT>, x DECIMAL(8,2), b BINARY, f FLOAT, s STRING, y TINYINT) USING json OPTIONS (path '${scratch}/f3');
SELECT * EXCEPT (b), hex(b) FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING json OPTIONS (path '${scratch}/f3', inferTimestamp true);
SELECT d, n FROM v;

-- A value over several lines.
INSERT OVERWRITE DIRECTORY '${scratch}/f4' USING text SELECT '[\n  {"a": 1},\n  // two\n  {a: 2}\n]';
CREATE OR REPLACE TEMPORARY VIEW v USING json OPTIONS (path '${scratch}/f4', multiLine true, allowComments true, allowUnquotedFieldNames true);
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (a INT) USING json OPTIONS (path '${scratch}/f4', multiLine true);
SELECT * FROM v;
