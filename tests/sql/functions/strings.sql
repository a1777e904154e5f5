-- Text functions on columns, so that nothing is folded: empty, NULL, blank and non-ASCII strings.
CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES
  (1, 'Loch Ness'), (2, ''), (3, NULL), (4, '  a b  '), (5, 'straße ǆ ﬁn'), (6, 'ΟΔΟΣ İ Σ'), (7, 'a😀b😀'),
  (8, 'a,b,,c,'), (9, '\ta\u00A0'), (10, 'aaaa') AS t(id, s);
CREATE TEMPORARY VIEW n AS SELECT * FROM VALUES (-2147483648), (-20), (-2), (0), (1), (3), (2147483647), (NULL) AS n(n);

SELECT id, length(s), octet_length(s), bit_length(s), upper(s), lower(s), initcap(s), reverse(s), ascii(s) FROM t;
SELECT id, trim(s), ltrim(s), rtrim(s), btrim(s, 'a😀'), trim(LEADING '' FROM s), trim(TRAILING ', ' FROM s) FROM t;
SELECT id, n, substring(s, n), substring(s, n, 2), substring(s, 2, n), substring(s, -2, n), left(s, n), right(s, n) FROM t, n;
SELECT id, n, hex(substring(CAST(s AS BINARY), n, 3)), overlay(s PLACING 'é' FROM n), overlay(s PLACING 'é' FROM 2 FOR n) FROM t, n;
SELECT id, n, lpad(s, n, 'é-'), rpad(s, n + 9, 'é-'), lpad(s, n + 9, ''), repeat(s, n) FROM t, n WHERE n BETWEEN -2 AND 3;
SELECT id, n, locate('b', s, n), locate('', s, n), substring_index(s, ',', n), substring_index(s, 'aa', n) FROM t, n WHERE n IS NULL OR n > -30;
SELECT id, n, split_part(s, ',', n), split_part(s, '', n) FROM t, n WHERE n <> 0 AND n > -30;
SELECT id, instr(s, 'b'), instr(s, ''), contains(s, ''), startswith(s, 'a'), endswith(s, '😀'), find_in_set('', s), find_in_set('a,b', s) FROM t;
SELECT id, replace(s, '', 'x'), replace(s, 'aa', 'a'), translate(s, 'aa😀,', '😀z'), soundex(s), levenshtein(s, 'ab'), levenshtein(s, 'ab', 2), mask(s), mask(s, NULL, 'l', 'd', '*') FROM t;
SELECT id, concat(s, '|', id), s || NULL, concat_ws(s, 'x', NULL, array('y', NULL, 'z')), concat_ws('-', s, id, s), elt(2, id, s), quote(s) FROM t;
SELECT chr(n), space(n % 3) FROM VALUES (-1), (65), (200), (321) AS c(n);
SELECT soundex('Ashcraft'), soundex('Tymczak'), soundex('o\'Hara'), luhn_check(''), luhn_check('0'), luhn_check('1 8');
SELECT elt(id, 'a', 'b') FROM t;

SELECT id, base64(s), base64(repeat(s, 20)), CAST(unbase64(base64(s)) AS STRING), hex(encode(s, 'UTF-16')), hex(encode(s, 'utf-16le')), hex(encode(s, 'utf-32')), decode(encode(s, 'utf-16'), 'utf-16') FROM t;
SELECT s, hex(try_to_binary(s, 'base64')), hex(try_to_binary(s)) FROM VALUES ('YQ'), ('YQ='), ('YQ=='), ('Y Q\n=='), ('YWI='), ('YWI=='), ('Y'), ('Y!Q'), ('abc'), ('') AS b(s);
SELECT hex(unbase64('Y!Q')), decode(X'FFFE6100', 'UTF-16'), decode(X'E9', 'iso-8859-1'), is_valid_utf8(CAST(X'C3' AS STRING)), make_valid_utf8(X'61F09F98');
SELECT decode(X'D83D', 'utf-16be');
SELECT validate_utf8(X'FF');

SELECT format_string('%5d|%-5d|%05d|%,d|%+d|%(d|%x|%#X|%o|%%|%2$s|%<s', 1, 2, -3, 1234567, 5, -6, -1, 255L, 8Y);
SELECT format_string('%f|%.2f|%.0f|%,012.1f|%e|%.2E|%g|%.3g', x, x, x, x, x, x, x, x) FROM VALUES (0D), (-0.125D), (1.005D), (0.5D), (9999.96D), (1e-7), (1.5e20), (double('nan')), (double('-inf')), (NULL) AS f(x);
SELECT format_string('%s|%S|%6.2s|%-4s|%b|%b|%c|%s|%s|%s', 'é', 'ß', 'abc', 1.50, NULL, 0, 955, 1.0E10, DATE'1970-01-03', true);
SELECT format_string('%.1f|%,.3f|%e', 1.25, -1234.5, 12.5);
SELECT format_string('%0$s', 'a');

SELECT id, hash(s), hash(s, id), xxhash64(s), xxhash64(repeat(s, 9)), md5(s), sha1(s), sha2(s, 224), sha2(s, 1), crc32(s) FROM t;
SELECT hash(x), xxhash64(x), hash(CAST(x AS FLOAT)), xxhash64(CAST(x AS FLOAT)) FROM VALUES (0D), (double('-0.0')), (double('nan')), (1.5D) AS f(x);
SELECT hash(x), xxhash64(x), hash(CAST(x AS DECIMAL(18, 2))) FROM VALUES (CAST(0 AS DECIMAL(30, 2))), (1.28), (-1.28), (-1.29), (9999999999999.99) AS d(x);
SELECT hash(true, -1Y, 2S, 3L, DATE'1969-12-31', TIMESTAMP_NTZ'2020-01-01 01:02:03', INTERVAL 2 YEARS, INTERVAL 2 DAYS, make_interval(0, 1, 0, 2, 3), X'FF', NULL) AS a, xxhash64(array(1, NULL), struct('a', array(2L)), true, -1Y) AS b;
SELECT hash(map(1, 2));

SELECT u, try_parse_url(u, 'PROTOCOL') AS p, try_parse_url(u, 'AUTHORITY') AS a, try_parse_url(u, 'USERINFO') AS i, try_parse_url(u, 'HOST') AS h, try_parse_url(u, 'FILE') AS f, try_parse_url(u, 'PATH') AS d, try_parse_url(u, 'QUERY') AS q, try_parse_url(u, 'REF') AS r, try_parse_url(u, 'QUERY', 'k') AS k
FROM VALUES ('https://u:p@example.org:80/a%20b;c?j=1&k=é#top'), ('http://example.org'), ('http://a_b.example/x'), ('http://[2001:db8::1]:8/?'), ('mailto:a@example.org?k=1#f'), ('a/b?k='), (''), ('file:///x'), ('http://'), ('http://192.0.2.1/'), ('http://192.0.2.999/'), ('http://example.org/a b'), ('http://example.org/%zz'), ('//example.org./p'), ('1a:b'), ('http://example.org:x/'), ('#a#b'), ('x:/a|b') AS u(u);
SELECT parse_url('a b', 'HOST');
SELECT id, url_encode(s), url_decode(url_encode(s)), url_encode('~*'), try_url_decode('%E9+%41'), try_url_decode('%4') FROM t;
SELECT url_decode('100%');
