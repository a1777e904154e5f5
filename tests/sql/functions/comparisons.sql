CREATE TEMPORARY VIEW doubles AS SELECT * FROM VALUES (double('nan')), (double('inf')), (-0.0D), (0D), (NULL) AS t(x);
SELECT a.x, b.x, a.x = b.x, a.x < b.x, a.x >= b.x, a.x <=> b.x, a.x != b.x FROM doubles a, doubles b;
SELECT x, x IN (double('nan'), 0D), x IN (1D, NULL), x NOT IN (1D), isnan(x), nanvl(x, 9), greatest(x, 1), least(x, 1), nullif(x, 0) FROM doubles;
SELECT i = 1L, i < 1.5, i = 1.0, i > 3000000000, i = '1', i IN (1L, 2L), i IN (1, 2.5), i IN ('1', 2), i BETWEEN 0.5 AND '1', y = 300, y < 1e0, f = 0.1, f = 0.1F, f = 0.5D
  FROM VALUES (1, 1Y, 0.1F), (2, -1Y, 0.5F), (NULL, NULL, NULL) AS t(i, y, f);
SELECT d = '2024-02-29', d < TIMESTAMP '2024-02-29 00:00:01', t >= '2024-02-29 09:30', t = n, d IN ('2024-02-29', '2024-03-01')
  FROM VALUES (DATE '2024-02-29', TIMESTAMP '2024-02-29 09:30:00', TIMESTAMP_NTZ '2024-02-29 09:30:00') AS v(d, t, n);
SELECT a = b, a < b, a <=> b, a IN (b, array(9)), greatest(a, b) FROM VALUES
  (array(1, NULL), array(1, NULL)), (array(NULL), array(1)), (array(1), array(1, 0)), (array(), NULL) AS t(a, b);
SELECT a = b, a > b FROM VALUES (struct(1, 'x'), struct(1, 'x')), (struct(NULL, 'x'), struct(0, 'a')) AS t(a, b);
SELECT named_struct('a', 1) = named_struct('b', 1);
SELECT array(1) = array(1L);
SELECT array(1) = array('1');
SELECT array(1.5) = array(100.25);
SELECT (1, 2) IN ((1, 2L), (3, 4L));
SELECT map(1, 2) = map(1, 2);
SELECT 1 = true;
SELECT 1 IN (DATE '2024-02-29');
SELECT 'é' > 'z', 'a' < 'B', X'80' > X'7F', true > false, 'true' = true, 'a' = X'61';
SELECT 1 AND true;
SELECT NOT 1;
SELECT if(1, 2, 3);
SELECT if(NULL, 2, 3);
SELECT CASE WHEN NULL THEN 1 END;
SELECT CASE i WHEN 1 THEN 'one' WHEN 2 THEN 'two' END, CASE WHEN i > 1 THEN 1.5 ELSE i END, if(i > 1, array(1), array(2.5)), nvl2(i, 1, 2L), nvl(i, '7'), zeroifnull(i), nullifzero(i - 1)
  FROM VALUES (1), (2), (NULL) AS t(i);
SELECT typeof(coalesce(1, 1F)), typeof(coalesce(1Y, '1')), typeof(coalesce(1.0, '1')), typeof(coalesce(DATE '2024-01-01', '2024')), typeof(coalesce(true, 'true')),
  typeof(coalesce(DATE '2024-01-01', TIMESTAMP_NTZ '2024-01-01')), typeof(coalesce(array(1), array('1'))), typeof(coalesce(map(1, 1), map(1L, 1.5)));
SELECT coalesce(1, DATE '2024-01-01');
SELECT greatest(1, '2');
SELECT greatest(1);
SELECT coalesce(i, 1 / 0), if(i > 0, i, raise_error('never')), assert_true(i > 0) FROM VALUES (1) AS t(i);
SELECT assert_true(i > 1, 'too small') FROM VALUES (1) AS t(i);

SET spark.sql.ansi.enabled = false;
SELECT 1 = true, 0.0 = false, 2 <=> true, '1.5' = 1, '1.0' = 1.0, 'x' = 1, 'x' = DATE '2024-01-01', 1 IN ('1', '01'), 1 IN ('01');
SELECT typeof(coalesce(1, 1F)), typeof(coalesce(1Y, '1')), typeof(coalesce(DATE '2024-01-01', 1, '2024'));
SELECT coalesce(true, 'true');
SELECT i < 1.5, i <= 1.5, -1.5 < i, 1.5 >= i, i > 99999999999999999999.0, i > -99999999999999999999.0, b = 1, 0 = b, b <=> 0, b = 2 FROM VALUES (1, true), (2, false), (NULL, NULL) AS t(i, b);
SELECT i, string(i) = '01', string(i) < '2', double(l) = 9007199254740992D, float(i) = 16777216F, l + 1 > 0, i * 0 = 0 FROM VALUES (1, 9007199254740993L), (16777217, -1L), (NULL, NULL) AS t(i, l);
