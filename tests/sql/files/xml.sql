CREATE TABLE books (_id INT, title STRING, tags ARRAY<STRING>, price STRUCT<_unit: STRING, _VALUE: DOUBLE>, day DATE) USING xml OPTIONS (rowTag 'book') LOCATION '${scratch}/books';
INSERT INTO books VALUES (1, 'A & B', array('x', 'y'), named_struct('_unit', 'GBP', '_VALUE', 9.5), DATE '2024-02-29'), (2, NULL, NULL, NULL, NULL);
SELECT * FROM books;
SELECT count(*) FROM books;
CREATE TEMPORARY VIEW inferred USING xml OPTIONS (path '${scratch}/books', rowTag 'book');
SELECT * FROM inferred;
CREATE TEMPORARY VIEW strict (title INT, _id INT) USING xml OPTIONS (path '${scratch}/books', rowTag 'book', mode 'DROPMALFORMED');
SELECT * FROM strict;
CREATE TEMPORARY VIEW untagged USING xml OPTIONS (path '${scratch}/books');
