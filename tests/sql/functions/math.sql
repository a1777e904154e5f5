CREATE TEMPORARY VIEW doubles AS SELECT * FROM VALUES (-1D), (-0.0D), (0.5D), (1D), (27D), (double('nan')), (double('inf')), (NULL) AS t(x);
SELECT x, sqrt(x), cbrt(x), exp(x), expm1(x), ln(x), log10(x), log2(x), log1p(x), log(x), log(3, x), sign(x), rint(x) FROM doubles;
SELECT x, sin(x), cos(x), tan(x), cot(x), asin(x), acos(x), atan(x), atan2(x, -1), sinh(x), tanh(x), asinh(x), acosh(x), atanh(x), degrees(x), radians(x) FROM doubles;
SELECT x, pow(x, 2), pow(x, double('inf')), pow(x, double('nan')), power(2, x), pow(x, 0), hypot(x, 3), width_bucket(x, 0, 2, 4), width_bucket(x, 2, 0, 4) FROM doubles;
SELECT n, factorial(n), bin(n) FROM VALUES (-1), (0), (20), (21) AS t(n);
SELECT s, conv(s, 16, 10), conv(s, 10, -16), conv(s, 36, 2), conv(s, 1, 2) FROM VALUES ('ff'), ('-10'), (' 12 '), ('1z'), (''), ('-'), ('-0'), ('+1') AS t(s);
SELECT conv('ffffffffffffffff', 16, -10), conv('-ffffffffffffffff', 16, 10);
SELECT conv('1ffffffffffffffff', 16, 10);
SELECT rand(0), rand(42L), randn(0), rand(NULL), uniform(0, 10, 0), uniform(0, 10.0D, 0), uniform(0.0, 10.0, 0), uniform(1Y, 20S, 2);
SELECT min(r) >= 0, max(r) < 1, count(DISTINCT r), count(DISTINCT u), count(DISTINCT n) FROM (SELECT rand() r, uuid() u, monotonically_increasing_id() n FROM range(3000));
SELECT rand(i) FROM VALUES (1) AS t(i);
SELECT sqrt(1, 2);
SELECT sqrt(DATE '2024-01-01');
SELECT squareroot(4);
SELECT bitmap_bit_position(n), bitmap_bucket_number(n) FROM VALUES (-5), (0), (32768), (32769) AS t(n);
SELECT mode, string(aes_decrypt(aes_encrypt('some secret', 'sixteen byte key', mode), 'sixteen byte key', mode)) x FROM VALUES ('gcm'), ('CBC'), ('ecb') AS t(mode);
SELECT hex(aes_encrypt('', 'sixteen byte key', 'GCM', 'NONE', 'twelve bytes', 'extra')) x, try_aes_decrypt(X'00', 'sixteen byte key') y;
SELECT aes_encrypt('a', 'short');
SELECT aes_decrypt(aes_encrypt('a', 'sixteen byte key'), 'sixteen byte KEY');
SELECT uuid(1), uuid(-5L), uuid(123456789012345L), randstr(20, 1), shuffle(array(1, 2, 3, 4, 5, 6, NULL), 7), shuffle(CAST(NULL AS ARRAY<INT>), 7) x;
SELECT substr(hex(bitmap_construct_agg(n)), 1, 6) a, substr(hex(bitmap_or_agg(b)), 1, 6) b, substr(hex(bitmap_and_agg(b)), 1, 6) c, length(bitmap_or_agg(b)) d
  FROM VALUES (0, X'F0FF'), (9, X'30'), (NULL, NULL) AS t(n, b);
SELECT bitmap_count(bitmap_construct_agg(id)), bitmap_count(bitmap_and_agg(X'01')) FROM range(0);
SELECT bitmap_construct_agg(32768);
-- To the last digit.
SELECT md5(concat_ws(',', sort_array(collect_list(concat_ws(' ', exp(x), exp(x / 900), ln(abs(x)), ln(1 + x / 1e9), log10(abs(x)), log2(abs(x)), log(3, abs(x)), cosh(x), cosh(x / 90)))))) FROM (SELECT (id - 1000) * 0.7013D AS x FROM range(2000));
