-- Operators run on columns, where the engine or a kernel computes them, and on literals, which fold.
CREATE TEMPORARY VIEW numbers AS SELECT * FROM VALUES
  (7Y, 7S, 7, 7L, 1.5F, 2.5D, 7.25), (-7Y, -7S, -7, -7L, -1.5F, -0.0D, -7.25), (NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  AS t(y, s, i, l, f, d, m);
CREATE TEMPORARY VIEW extremes AS SELECT * FROM VALUES
  (-128Y, -2147483648, -9223372036854775808L, 0, -1) AS t(y, i, l, zero, minus_one);

SELECT y + y, y + s, s * i, i - l, i + f, f * f, l + d, m + d, m + f, m + y, m * l, m + 100, m - 1Y FROM numbers;
SELECT y / y, i / 2, l / i, f / f, m / i, m / 4, i / m, d / 4 FROM numbers;
SELECT y % 3Y, i % 3, i % -3, l % i, f % 1F, d % 2, m % 2, m % 0.3, mod(i, 4) FROM numbers;
SELECT pmod(y, 3Y), pmod(i, 3), pmod(i, -3), pmod(f, 1F), pmod(m, 2), pmod(m, -2) FROM numbers;
SELECT y div 2Y, i div -2, l div i, m div 2, m div 0.01, i div 0.5 FROM numbers;
SELECT -y, -i, -f, -d, -m, +i, abs(y), abs(l), abs(f), abs(d), abs(m), negative(i), - -i FROM numbers;
SELECT i + '1', '1.5' * d, m + '1', -'2', abs('-2'), i + NULL, m * NULL, m / NULL FROM numbers;
SELECT NULL + NULL, NULL / NULL, NULL div NULL, NULL % NULL, -NULL;
SELECT y & 3Y, i | l, i ^ 5, ~y, ~l, i << 30, l << 62, i >> 1, i >>> 1, l >>> 65, y << 1, bit_count(y), bit_get(i, 31) FROM numbers;
SELECT d / 0 FROM numbers;
SELECT i % zero FROM extremes;
SELECT i div zero FROM extremes;
SELECT i + minus_one FROM extremes;
SELECT l * minus_one FROM extremes;
SELECT l div minus_one FROM extremes;
SELECT y + y FROM extremes;
SELECT -i FROM extremes;
SELECT abs(l) FROM extremes;
SELECT bit_get(y, 8) FROM extremes;
SELECT i % minus_one, l % minus_one, i div minus_one, NULL / zero, try_add(y, y), try_multiply(l, minus_one), try_mod(i, zero) FROM extremes;
SELECT '1' + '2';
SELECT true + 1;
SELECT 1.5D div 2;
SELECT 1.5 & 1;
SELECT 1e308D * 10, -1e308D * 10, double('inf') - double('inf'), double('inf') % 2, 3e38F * 10F;
SELECT d * 1e308D * 10, f * 3e38F FROM numbers;

-- A condition guards what follows it.
SELECT i FROM VALUES (0), (2), (20) AS t(i) WHERE i <> 0 AND 10 / i > 1;
SELECT i, i = 0 OR 10 / i > 1, i <> 0 AND i < 100 AND 10 % i = 0 FROM VALUES (0), (2), (20), (NULL) AS t(i);
SELECT v FROM VALUES ('number', '5'), ('word', 'five') AS t(kind, v) WHERE kind LIKE 'n_mber' AND CAST(v AS INT) > 1;

SET spark.sql.ansi.enabled = false;
SELECT i + minus_one, l * minus_one, y + y, -i, abs(l), l div minus_one, i / zero, i % zero, i div zero, pmod(i, zero) FROM extremes;
SELECT i + '1', '1' + '2', 'a' * 2, '7' / '2', i + f, m + '1', m / 0, d / 0 FROM numbers;
SELECT 99999999999999999999999999999999999999 + i FROM numbers;
