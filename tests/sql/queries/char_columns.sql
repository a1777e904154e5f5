CREATE TABLE flags (id INT, code CHAR(3), wide CHAR(5), text STRING) USING parquet;
INSERT INTO flags VALUES (1, 'a', 'a', 'a'), (2, 'é', 'b', 'é  '), (3, NULL, NULL, NULL);
SELECT id, code = 'a', 'é' = code, code = 'a     ', code > 'a', code <=> NULL, code IN ('a', NULL, 'long one'), code IN ('a', 'long one') FROM flags;
SELECT id, code = wide, code = text, code <> 'a', code BETWEEN 'a' AND 'a' AS within FROM flags;
WITH renamed(label) AS (SELECT code FROM flags) SELECT count(*) FROM renamed WHERE label = 'a';
SELECT id FROM flags f WHERE EXISTS (SELECT * FROM flags WHERE wide = f.code);
