-- LIKE, and Java's regular expressions where they differ from other dialects.
CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES
  (1, 'Ab1 é_É'), (2, ''), (3, NULL), (4, 'a\nb\r\n'), (5, '50%_\\'), (6, 'a.b|c'), (7, 'x\u000By\u2028'), (8, 'aaa-]&^') AS t(id, s);

SELECT id, s LIKE '%', s LIKE '', s LIKE 'a%', s LIKE '_b%', s LIKE '%é__', s LIKE 'a_b%', s LIKE '%\\%\\_\\\\', s LIKE '50!%%' ESCAPE '!', s LIKE '%\\' ESCAPE '!', s ILIKE 'aB%É_é', s LIKE NULL FROM t;
SELECT id, p, s LIKE p, s ILIKE p FROM t, VALUES ('%a%a%'), ('A%'), ('%_'), ('_______'), ('%\\_%'), ('%b_%c'), ('') AS p(p);
SELECT s LIKE 'a\\' FROM t;
SELECT s LIKE '\\a%_' FROM t;

SELECT id, p, s RLIKE p AS found, regexp_replace(s, p, '<$0>') AS replaced, regexp_count(s, p) AS n, regexp_instr(s, p) AS at, split(s, p) AS parts, split(s, p, 2) AS two
FROM t, VALUES (r'.'), (r'(?s).'), (r'$'), (r'^'), (r'(?m)$'), (r'(?m)^'), (r'(?d).$'), (r'\Z'), (r'\b'), (r'\B'), (r'\w+'), (r'(?U)\w+'), (r'\s'), (r'\h|\v'),
  (r'a*'), (r'a*?'), (r'a{2}+'), (r'(?i)a'), (r'(?i)é'), (r'(?iu)é'), (r'(?i:[^a-b])b'), (r'[a-z&&[^b]]'), (r'[^a[0-9]]'), (r'[\W\d]'), (r'[]^-]'), (r'[a-]'),
  (r'\p{Alpha}'), (r'\p{L}'), (r'\P{Lu}'), (r'\p{Punct}'), (r'\p{IsLatin}'), (r'\Q.b|\E'), (r'\x41|\0142|\cJ'), (r'(a)\1'), (r'(?<n>a)\k<n>'),
  (r'(?<=a{1,2})a'), (r'(?x) a \. b # comment'), (r'\R'), (r'|'), (''), (r'\\') AS p(p);
SELECT id, split(s, 'a'), split(s, ' ', 0), split(s, '', 3), regexp_substr(s, 'a*'), regexp_extract(s, '(z)?(a)', 1), regexp_extract_all(s, '(z)?([a-c])', 1), regexp_extract_all(s, '[a-c]', 0) FROM t;
SELECT id, regexp_replace(s, '(?<first>a)(.)', '$2$' || r'{first}\$$10'), regexp_replace(s, '^.', '#', 3), regexp_replace(s, '$', '#', 20), regexp_replace(s, 'zzz', '$9') FROM t;
SELECT regexp_instr('😀a', 'a'), regexp_replace('😀aa', 'a', 'b', 4), split('a😀', '');
SELECT regexp_extract(s, 'a', 1) FROM t;
SELECT regexp_replace(s, 'a', '$1') FROM t;
SELECT regexp_replace(s, 'a', '\\') FROM t;
SELECT regexp_extract(s, '(', 0) FROM t;
SELECT regexp_extract(s, '{a}', 0) FROM t;
SELECT regexp_extract(s, r'\y', 0) FROM t;
SELECT regexp_extract(s, '[a', 0) FROM t;
SELECT regexp_replace(s, 'a', 'b', 0) FROM t;
