-- An aggregate's constant input fails even over no rows, unless nothing uses the aggregate.
SELECT bit_or(CAST(1E308 AS TINYINT)) FROM range(5) WHERE id < 0;
SELECT sum(id) FILTER (WHERE CAST('-0' AS BOOLEAN)) FROM range(5) WHERE id < 0;
SELECT percentile(element_at(array(1), 0), 0) FROM range(5) WHERE id < 0;
SELECT approx_percentile(abs(-128Y), 0.5) FROM range(5) WHERE id < 0 GROUP BY id;
SELECT n FROM (SELECT count(*) AS n, sum(1 / 0) FROM range(5) WHERE id < 0);
SELECT count(raise_error('no')) FROM range(5) WHERE id < 0;
SELECT sum(if(id > 9, 1 / 0, 1)) FROM range(5);
