-- The sign of zero, bytes that are not UTF-8, and clauses that only some functions take.
SELECT least(CAST(0.1 AS FLOAT), f), greatest(CAST(-1 AS FLOAT), f), least(1D, CAST(f AS DOUBLE)) FROM VALUES (float('-0.0')), (float('nan')), (NULL) AS t(f);
SELECT collect_set(x), count(DISTINCT x), mode(x), min(x), max(x) FROM VALUES (double('-0.0')) AS t(x);
SELECT length(CAST(b AS STRING)), hex(CAST(b AS STRING)), base64(CAST(b AS STRING)), md5(CAST(b AS STRING)) FROM VALUES (X'FF61') AS t(b);
SELECT mask('AbC1', digitChar => 'd'), mask(lowerChar => 'q', str => 'aB'), size(NULL);
SELECT arrays_zip(t.a, s.b, m['k'], `x.y`) FROM (SELECT array(1) a, named_struct('b', array(2)) s, map('k', array(3)) m, array(4) `x.y`) t;
SELECT array_append(CAST(NULL AS ARRAY<INT>), 1), concat(array(1), CAST(NULL AS ARRAY<INT>));
SELECT first(x) IGNORE NULLS, first(x) FROM VALUES (NULL), (2) AS t(x);
SELECT corr(DISTINCT x, y), regr_slope(DISTINCT y, x) FROM VALUES (NULL, 1), (2, 1), (2, 1), (3, 1), (5, 4) AS t(x, y);
SELECT sum(x) IGNORE NULLS FROM VALUES (1) AS t(x);
SELECT sum(x) WITHIN GROUP (ORDER BY x) FROM VALUES (1) AS t(x);
