SELECT s, try_cast(s AS TINYINT), try_cast(s AS INT), try_cast(s AS BIGINT), try_cast(s AS DOUBLE), try_cast(s AS FLOAT), try_cast(s AS DECIMAL(5,2)), try_cast(s AS BOOLEAN)
  FROM VALUES ('1'), (' +1 '), ('-0'), ('128'), ('1.5'), ('1.'), ('.5'), ('.'), ('-'), (''), ('1e2'), ('1E-3'), ('1e'), ('1d'), ('1.5F'), ('0x1p3'), ('0x10'),
  ('NaN'), ('nan'), ('-nan'), ('-Inf'), ('infinity'), ('1e400'), ('999.995'), ('0.005'), ('-0.004'), ('1,000'), ('1 2'), ('Y'), ('no'), ('1L'), ('--1'),
  ('9223372036854775807'), ('9223372036854775808'), ('-9223372036854775808'), ('00000000000000000000000000000000000000000012') AS t(s);
SELECT s, try_cast(s AS DATE), try_cast(s AS TIMESTAMP), try_cast(s AS TIMESTAMP_NTZ)
  FROM VALUES ('2024'), ('2024-2'), ('2024-2-9'), ('2024-02-30'), ('2024-02-29 '), ('2024-02-29T'), ('2024-02-29 x'), ('2024-02-29 9'), ('2024-02-29T09:30'),
  ('2024-02-29 9:3:1.'), ('2024-02-29 09:30:15.1234567'), ('2024-02-29 09:30:15Z'), ('2024-02-29 09:30:15 +1:00'), ('2024-02-29 09:30:15-0330'),
  ('2024-02-29 09:30Z'), ('2024-07-01 09:30:15 Europe/Paris'), ('2024-07-01 09:30:15 PST'), ('2024-07-01 09:30:15 UTC+8'), ('2024-07-01 09:30:15 Mars'),
  ('2024-02-29 24:00:00'), ('2024-02-29 23:59:60'), ('24-02-29'), ('20240229'), ('+12345-01-01'), ('-0001-12-31'), ('0000-01-01'), ('1234567-01-01'),
  ('2024/02/29'), ('2024-02-'), ('2024 10'), ('1582-10-10'), ('epoch'), ('294247-01-10 04:00:54.775806'), ('294247-01-11') AS t(s);
SELECT CAST('epoch' AS DATE), CAST('today' AS DATE) = current_date(), DATE 'tomorrow' - DATE 'yesterday' AS two_days, TIMESTAMP 'epoch';
SELECT string(x), string(float(x)), try_cast(x AS INT), try_cast(x AS BIGINT), try_cast(x AS TINYINT), try_cast(x AS DECIMAL(10,2)), boolean(x), try_cast(x AS TIMESTAMP)
  FROM VALUES (0D), (-0.0D), (1D), (0.001D), (0.0001D), (9999999D), (1e7D), (1.005D), (-127.9D), (2147483647.9D), (2147483648D), (1e21D), (4.9e-324D),
  (1.7976931348623157e308D), (double('nan')), (double('-inf')) AS t(x);
SELECT string(m), int(m), boolean(m), timestamp(m) FROM VALUES (0.00000001), (-1.99999999), (0.0) AS t(m);
SELECT bigint(t), double(t), CAST(t AS DECIMAL(20,3)), date(t), CAST(t AS TIMESTAMP_NTZ) FROM VALUES (TIMESTAMP '1969-12-31 23:59:59.5'), (TIMESTAMP '2024-02-29 09:30:15.123456') AS v(t);
SELECT int(b), double(b), CAST(b AS DECIMAL(3,1)), string(b) FROM VALUES (true), (false), (NULL) AS t(b);
SELECT string(a), string(m), string(s) FROM VALUES (array(1.50, NULL), map('k', array(DATE '2024-02-29')), named_struct('a', NULL, 'b', X'41')) AS t(a, m, s);
SELECT CAST(a AS ARRAY<INT>) x, CAST(m AS MAP<STRING, DOUBLE>) y, CAST(s AS STRUCT<p: BIGINT, q: STRING>) z, try_cast(b AS ARRAY<INT>) w, CAST(e AS ARRAY<DATE>) v
  FROM VALUES (array('1', NULL), map(1, '2.5'), named_struct('a', 1, 'b', 2.0), array('x', '2'), array()) AS t(a, m, s, b, e);
SELECT CAST(array(1) AS ARRAY<STRING>), CAST(NULL AS STRUCT<a: INT>), CAST('abcdef' AS VARCHAR(3)), CAST('a' AS CHAR(3));
SELECT CAST(s AS INT) x FROM VALUES ('1.5') AS t(s);
SELECT CAST(l AS INT) x FROM VALUES (2147483648L) AS t(l);
SELECT CAST(x AS INT) x FROM VALUES (double('nan')) AS t(x);
SELECT CAST(i AS DECIMAL(3,1)) x FROM VALUES (100) AS t(i);
SELECT CAST('1e40' AS DECIMAL(38,0));
SELECT CAST(1 AS DATE);
SELECT CAST(DATE '2024-02-29' AS BOOLEAN);
SELECT CAST(array(1) AS INT);
SELECT CAST(named_struct('a', 1) AS STRUCT<a: INT, b: INT>);
SELECT try_cast(map('a', 1) AS MAP<INT, INT>);
SELECT CAST('1-2' AS INTERVAL YEAR TO MONTH), CAST('-3' AS INTERVAL DAY), CAST('1 02:03:04.5' AS INTERVAL DAY TO SECOND), try_cast('1-12' AS INTERVAL YEAR TO MONTH),
  CAST(INTERVAL '1 23:59' DAY TO MINUTE AS INTERVAL DAY), CAST(INTERVAL '-23' MONTH AS INTERVAL YEAR), CAST(1.5 AS INTERVAL HOUR);
SELECT CAST('x' AS INTERVAL DAY);

SET spark.sql.ansi.enabled = false;
SELECT s, int(s), tinyint(s), double(s), CAST(s AS DECIMAL(3,1)) m, date(s), boolean(s) FROM VALUES ('1.9'), ('-.5'), ('.'), ('1e1'), ('300'), ('x'), ('1.x') AS t(s);
SELECT int(x), tinyint(x), bigint(x), CAST(x AS DECIMAL(3,1)) m, timestamp(x) FROM VALUES (300.7D), (1e10D), (double('nan')), (-1e10D) AS t(x);
SELECT int(l), smallint(l), binary(l) = X'0000000100000001', hex(binary(smallint(l))) FROM VALUES (4294967297L), (-1L) AS t(l);
SELECT int(12345678901.5), string(0.00000001), int(DATE '2024-02-29'), timestamp(true), boolean(TIMESTAMP '1970-01-01 00:00:00'), tinyint(TIMESTAMP '2024-02-29 00:00:00');
SELECT x, float(x) f, CAST(x AS DECIMAL(38,2)) m FROM VALUES (2e23D), (1e23D), (2.82879384806159e17D), (123456789D), (5.684341886080802e-14D), (1234567.125D) AS t(x);
SELECT hex(-1), hex(1.9), hex('é'), hex(X'00FF'), hex(unhex('abc')), unhex('0g'), hex(unhex(''));
