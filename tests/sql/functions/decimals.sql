CREATE TEMPORARY VIEW prices AS SELECT CAST(a AS DECIMAL(15,2)) a, CAST(b AS DECIMAL(15,2)) b, CAST(c AS DECIMAL(38,18)) c,
  CAST(d AS DECIMAL(38,0)) d, CAST(e AS DECIMAL(4,2)) e, CAST(f AS DECIMAL(38,38)) f FROM VALUES
  ('9999999999999.99', '-9999999999999.99', '12345678901234.123456789012345678', '9223372036854775808', '99.99', '0.99999999999999999999999999999999999999'),
  ('0.01', '0.03', '-0.000000000000000005', '-3', '-0.05', '-0.00000000000000000000000000000000000015'),
  ('-12.50', '7.00', '3.5', '7', '2.50', '0.5'), (NULL, '1', NULL, '1', NULL, NULL) AS t(a, b, c, d, e, f);

SELECT a + b, a - b, a * b, a / b, a % b, a * (1 - b), e * e, e + a, e * a FROM prices;
SELECT a * (1 - e) * (1 + e), c + c, c - a, c * c, c * e, c / b, a / d, c % e FROM prices;
SELECT d + d, d - a, d * e, d / 7, d % 10, d * 1000, f + f, f * f, f / e, f + d, f * d, e % f FROM prices;
SELECT c / c, d / c, f / d, a div e, c div e FROM prices WHERE d < 100;
SELECT d * d * d FROM prices;
SELECT try_multiply(d * d, d), try_divide(d, f), try_divide(a, b - b) FROM prices;
SELECT a = b, a < c, d > f, e <= 2.5, e = 2.501, e < 1000, e IN (2.5, 100), d = 7.0, a BETWEEN -13 AND 0.01 FROM prices;
SELECT round(a, 1), round(e, 1), bround(e, 1), round(e), bround(e), round(e, 5), round(a, -2), round(c, 17), bround(f, 37), round(e, -5) FROM prices;
SELECT ceil(e), floor(e), ceil(d), ceil(f), floor(f), ceil(a, -1), floor(c, 2), sign(e) FROM prices;
SELECT round(99999999999999999999999999999999999999, -1);
SELECT CAST(a AS DOUBLE), CAST(c AS DOUBLE), CAST(f AS DOUBLE), CAST(c AS FLOAT), CAST(e AS INT), CAST(c AS BIGINT), CAST(c AS DECIMAL(20,2)) FROM prices;
SELECT coalesce(c, d), coalesce(e, 1), coalesce(f, 1), coalesce(e, 1F), greatest(a, e, 3) FROM prices;
SELECT round(x, 2), bround(x, 2), round(x), bround(x), round(x, -1), round(x, 20), round(x, -400), ceil(x), floor(x), round(float(x), 1)
  FROM VALUES (2.675D), (1.005D), (2.5D), (-0.001D), (-0.0D), (1e300D), (4.9e-324D), (123456789012345.675D), (double('nan')), (double('-inf')), (0.285D) AS t(x);
SELECT round(i, -1), bround(i, -1), round(i, 1), round(i, -50), ceil(i), ceil(i, -1), floor(i, -1) FROM VALUES (25), (-25), (35), (0) AS t(i);
SELECT round(127Y, -1);
SELECT round(1.5, i) FROM VALUES (1) AS t(i);
SELECT round(1.5, NULL), round('2.5'), ceil(2.5D, 0), floor('2.5', 0);
SET spark.sql.decimalOperations.allowPrecisionLoss = false;
SELECT c + c, c * e, c / e, a / b FROM prices WHERE d < 100;
