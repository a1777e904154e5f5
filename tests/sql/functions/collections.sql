-- Arrays, maps, structs, lambdas and generators over empty, NULL and NULL-holding values.
CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES
  (1, array(3, 1, 2, 1), map('a', 1, 'b', NULL), 1), (2, array(), map(), 2), (3, NULL, NULL, 1), (4, array(NULL, 2, NULL), map('c', 3), NULL),
  (5, array(5), map('a', 5), -1) AS t(id, a, m, x);

SELECT id, size(a), size(m), array_contains(a, x), array_position(a, x), array_remove(a, x), array_distinct(a), array_compact(a), reverse(a), array_min(a), array_max(a) FROM t;
SELECT id, array_append(a, x), array_prepend(a, x), array_insert(a, x * 6, 9), array_insert(a, x, x), array_repeat(id, x), slice(a, x, 2), concat(a, array(0L), a), flatten(array(a, a)) FROM t;
SELECT id, array_union(a, array(x)), array_intersect(a, array(x, 2)), array_except(a, array(x)), arrays_overlap(a, array(x)), arrays_zip(a, array('z')), array_join(a, '-'), array_join(a, '-', '?') FROM t;
SELECT id, sort_array(a), sort_array(a, false), array_sort(a), get(a, x), try_element_at(a, x), try_element_at(a, -4), sort_array(shuffle(a)) = sort_array(a) FROM t;
SELECT a[x] FROM t;
SELECT id, a[0], element_at(a, -1) FROM t WHERE size(a) > 0;
SELECT element_at(a, 0) FROM t;
SELECT slice(a, 0, 1) FROM t;
SELECT slice(a, 1, -1) FROM t;
SELECT array_contains(a, 'a') FROM t;
SELECT array_union(a, array('a')) FROM t;
SELECT sort_array(a), array_distinct(a), array_max(a), array_contains(a, double('nan')), array_position(a, 0D), array_except(a, array(1D)), array_union(a, a), array_intersect(a, a) FROM VALUES (array(double('-0.0'), double('nan'), 0D, 1D, double('nan'), double('-inf'))), (array(0D, double('-0.0'))) AS f(a);
SELECT sort_array(array(array(1, 2), array(1, NULL), array(), NULL, array(1))) AS a, array_contains(array(array(1, NULL)), array(1, NULL)) AS b, array_max(array(struct(1, NULL), struct(1, 'a'))) AS c;

SELECT sequence(1Y, 3Y), sequence(3, 1), sequence(1, 10L, 4), sequence(1, 1, 0), sequence(1, NULL), sequence(9223372036854775806, 9223372036854775807);
SELECT sequence(DATE'2020-01-31', DATE'2020-04-30', INTERVAL 1 MONTH), sequence(DATE'2020-03-01', DATE'2020-02-28'), sequence(DATE'2020-01-01', DATE'2020-01-05', INTERVAL 36 HOURS), sequence(TIMESTAMP_NTZ'2020-01-01 00:00:00', TIMESTAMP_NTZ'2020-01-01 01:00:00', INTERVAL 25 MINUTES);
SELECT sequence(1.5, 3);

SELECT id, m['a'], m.b, element_at(m, 'zz'), map_keys(m), map_values(m), map_entries(m), map_contains_key(m, 'b'), map_concat(m, map('z', 1L)), map_from_entries(map_entries(m)), map(id, a) FROM t;
SELECT str_to_map('a=1;b;c=2=3', ';', '='), str_to_map(''), map_from_entries(array(struct(1, 2), NULL)), map(double('-0.0'), 1), map(array(1), 2)[array(1)];
SELECT map(id, 1, 1, 2) FROM t;
SELECT map(x, 1) FROM t;
SELECT map_from_arrays(array(1, 2), array(1));
SELECT map(map(1, 2), 3);
SELECT map(1);

SELECT struct(id, id + 1, x AS y), named_struct('p', struct(a)).p.a, array(named_struct('q', x), NULL).q, struct() FROM t;
SELECT named_struct('a', 1).b;
SELECT named_struct('a', 1, 'A', 2).a;
SELECT id.a FROM t;

SELECT id, transform(a, (e, i) -> e * i + x) AS a1, filter(a, (e, i) -> e > i) AS a2, exists(a, e -> e > 2) AS a3, forall(a, e -> e > 1) AS a4, transform(a, e -> filter(a, f -> f < e)) AS a5, zip_with(a, array('p', 'q'), (e, s) -> s || e) AS a6 FROM t;
SELECT id, aggregate(a, '', (s, e) -> s || coalesce(e, 0)) AS a1, aggregate(a, x, (s, e) -> coalesce(s, 10) + e, s -> coalesce(s, -1)) AS a2, reduce(a, named_struct('n', 0, 'total', 0L), (s, e) -> named_struct('n', s.n + 1, 'total', s.total + e), s -> s.total * s.n) AS a3, array_sort(array_compact(a), (l, r) -> r - l) AS a4 FROM t;
SELECT id, map_filter(m, (k, v) -> v > x) AS m1, transform_keys(m, (k, v) -> upper(k)) AS m2, transform_values(m, (k, v) -> k || v) AS m3, map_zip_with(m, map('z', 1.5, 'a', 2), (k, l, r) -> coalesce(l, r)) AS m4 FROM t;
SELECT transform(a, e -> e IS NULL) AS nulls, count(*) FROM t GROUP BY transform(a, e -> e IS NULL);
SELECT transform_keys(m, (k, v) -> 1) FROM t;
SELECT array_sort(a, (l, r) -> l - r) FROM t;
SELECT aggregate(a, 0, (s, e) -> s + 1.5) FROM t;
SELECT transform(a, (p, q, r) -> p) FROM t;

SELECT id, explode(a) FROM t;
SELECT id, posexplode_outer(m) FROM t;
SELECT id, inline(array(struct(x, id), NULL)) FROM t;
SELECT stack(3, id, NULL, x, 'b', 7) FROM t;
SELECT stack(2, 1, 'a');

SET TIME ZONE 'Europe/London';
SELECT sequence(TIMESTAMP'2021-03-27 01:30:00', TIMESTAMP'2021-03-29 02:00:00') AS days, sequence(TIMESTAMP'2021-10-31 00:30:00', TIMESTAMP'2021-10-31 02:00:00', INTERVAL 1 HOUR) AS hours;
SET spark.sql.mapKeyDedupPolicy = LAST_WIN;
SELECT map(1, 'a', 2, 'b', 1, 'c');
SET spark.sql.ansi.enabled = false;
SELECT id, size(a), a[x], element_at(a, 9), elt(id, 'a') FROM t;
