-- Aggregates and windows over empty groups, NULLs, NaN and the edges of each type.
CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES
  (1, 'a', 1, 1.25, 1.5D, 'x'), (2, 'a', 4, 2.50, 2D, NULL), (3, 'a', 4, NULL, -7D, 'é'), (4, 'a', NULL, -0.01, 10D, 'x'),
  (5, 'b', NULL, NULL, NULL, NULL), (6, 'c', 7, 9.99, 3D, ''), (7, 'd', 2147483647, 0.01, double('nan'), 'b'),
  (8, 'd', 2147483647, 0.02, 1D, 'a') AS t(id, g, i, d, f, s);

SELECT g, count(*), count(i), count(i, s), count(DISTINCT i), count(DISTINCT i, s), count_if(i > 1), count(*) FILTER (WHERE f > 1), count(NULL) FROM t GROUP BY g;
SELECT g, sum(i), sum(d), sum(f), sum(DISTINCT i), avg(i), avg(d), avg(f), avg(DISTINCT CAST(i AS BIGINT)), avg(CAST(d AS DECIMAL(30, 10))), sum(CAST(d AS DECIMAL(38, 2))), sum(CAST(i AS STRING)) FROM t GROUP BY g;
SELECT count(*), sum(i), avg(d), min(s), collect_list(i), collect_set(s), count_if(true), stddev(f), median(i), approx_count_distinct(i), listagg(s), max_by(i, d, 2), mode(i) FROM t WHERE id < 0;
SELECT g, min(f), max(f), min(s), max(array(i, id)), min(struct(i, s)), min_by(s, id), max_by(i, id), max_by(id, d), min_by(i, id, 4), bool_and(i > 1), bool_or(i > 4), bit_and(i), bit_or(i), bit_xor(i) FROM t GROUP BY g;
SELECT g, sort_array(collect_list(i)), sort_array(collect_set(s)), sort_array(collect_list(DISTINCT i)), sort_array(collect_list(i) RESPECT NULLS), listagg(s, '|') WITHIN GROUP (ORDER BY id DESC), listagg(CAST(s AS BINARY), X'2C') WITHIN GROUP (ORDER BY id) FROM t GROUP BY g;
SELECT g, listagg(DISTINCT s) WITHIN GROUP (ORDER BY s) FROM t GROUP BY g;
SELECT g, stddev(f), stddev_pop(f), variance(i), var_pop(DISTINCT i), skewness(f), kurtosis(f), covar_samp(f, id), covar_pop(f, i), corr(f, id), regr_slope(f, i), regr_intercept(f, i), regr_r2(i, id), regr_sxx(f, i), regr_avgx(f, d), regr_count(f, i) FROM t GROUP BY g;
SELECT corr(i, id) FROM t WHERE g = 'd';
SELECT g, median(f), percentile(d, array(0, 0.3, 1)), percentile(f, 0.5, id), percentile(DISTINCT i, 0.5), percentile_cont(0.2) WITHIN GROUP (ORDER BY f DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY f), percentile_disc(0.5) WITHIN GROUP (ORDER BY f DESC), approx_percentile(d, 0.5), mode(i, true), mode() WITHIN GROUP (ORDER BY f DESC) FROM t GROUP BY g;
SELECT percentile(i, 1.5) FROM t;
SELECT approx_percentile(id * id, array(0.01, 0.25, 0.5, 0.9), 50), approx_percentile(id, 0.5), histogram_numeric(id % 37, 5) FROM range(0, 3000, 1, 1);
SELECT approx_count_distinct(id % 10), approx_count_distinct(id % 300), approx_count_distinct(id % 700), approx_count_distinct(id % 1100), approx_count_distinct(id), approx_count_distinct(CAST(id AS STRING), 0.01) FROM range(5000);
SELECT avg(CAST(CASE WHEN id = 0 THEN n / 100 ELSE 0 END AS DECIMAL(9, 2))) AS tie FROM range(32), VALUES (1), (3), (7), (29), (57), (-113) AS v(n) GROUP BY n;

SELECT sum(x) FROM VALUES (9223372036854775807), (1) AS v(x);
SELECT sum(x) FROM VALUES (99999999999999999999999999999999999999), (1) AS v(x) GROUP BY x > 0;
SELECT try_sum(x), try_avg(x) FROM VALUES (99999999999999999999999999999999999999), (99999999999999999999999999999999999999) AS v(x);
SELECT avg(x) FROM VALUES (99999999999999999999999999999999999999) AS v(x);
SELECT sum(x), avg(x), sum(y), avg(y) FROM VALUES (INTERVAL 1 YEAR, INTERVAL 1 DAY), (INTERVAL 2 YEARS, INTERVAL -2 DAYS), (NULL, NULL) AS v(x, y);
SELECT sum(x) FROM VALUES (INTERVAL 2147483647 MONTHS), (INTERVAL 1 MONTH) AS v(x);
SELECT sum(true);

SELECT id, row_number() OVER (ORDER BY i, id) AS n, rank() OVER w AS r, dense_rank() OVER w AS dr, percent_rank() OVER w AS pr, cume_dist() OVER w AS cd, ntile(3) OVER (ORDER BY id) AS tile FROM t WINDOW w AS (ORDER BY i);
SELECT id, lag(i) OVER w AS a, lead(i, 2, -id) OVER w AS b, lag(i, -1) OVER w AS c, lag(i) IGNORE NULLS OVER w AS d, lead(s, 0) OVER w AS e, nth_value(s, 2) OVER w AS f, nth_value(s, 2) IGNORE NULLS OVER w AS h, last(i, true) OVER w AS j, last(i) OVER w AS k, first(s) OVER w AS l FROM t WINDOW w AS (ORDER BY id);
SELECT id, count(*) OVER w AS a, sum(d) OVER w AS b, avg(d) OVER w AS c, collect_list(s) OVER w AS e, sort_array(collect_set(i) OVER w) AS h, stddev(i) OVER w AS j, max_by(s, id) OVER w AS k, median(i) OVER (PARTITION BY g) AS l, skewness(id * id) OVER w AS m, approx_count_distinct(s) OVER w AS n, max(array(i)) OVER w AS o FROM t WINDOW w AS (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING);
SELECT id, sum(i) FILTER (WHERE id % 2 = 0) OVER w AS a, last(i) FILTER (WHERE id % 2 = 0) OVER w AS b FROM t WINDOW w AS (ORDER BY id);
SELECT ntile(0) OVER (ORDER BY id) FROM t;
SELECT rank() OVER () FROM t;

SET spark.sql.ansi.enabled = false;
SELECT sum(x), sum(y) FROM VALUES (9223372036854775807, 99999999999999999999999999999999999999), (1, 1) AS v(x, y);
SELECT corr(i, id) FROM t WHERE g = 'd';
SELECT transform(array(approx_percentile(m, 0), approx_percentile(m, 0.9)), p -> p + 0), approx_percentile(CAST(m AS DECIMAL(9,2)), array(0.5)) FROM VALUES (CAST(-1.5 AS DECIMAL(38,10))), (0.25), (123456.5) AS t(m);
