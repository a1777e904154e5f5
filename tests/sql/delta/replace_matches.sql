CREATE TABLE t (id INT, v STRING);
INSERT INTO t VALUES (1, 'a'), (1, 'b'), (2, 'c'), (NULL, 'd');
INSERT INTO t REPLACE USING (id) SELECT * FROM VALUES (1, 'x'), (3, 'y'), (NULL, 'z') AS s(id, v);
SELECT * FROM t;
INSERT INTO t AS old REPLACE ON old.id <=> s.id (SELECT * FROM VALUES (2, 'p'), (NULL, 'q') AS s(id, v)) AS s;
SELECT * FROM t;
