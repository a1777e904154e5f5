CREATE TEMPORARY VIEW documents AS SELECT try_parse_json(j) v FROM VALUES ('null'), ('true'), ('-0'), ('300'), ('1.50'), ('1e2'), ('12345678901234567890'), ('"7"'), ('"a\\n\\u0001é"'),
  ('[]'), ('[1, 2.5, null]'), ('[1, "a"]'), ('{"b": {"c": [1]}, "a": null, "a b": 2}'), ('{"a": 1, "a": 2}'), ('1 2'), ('{a: 1}'), (''), (NULL) AS t(j);
SELECT v, schema_of_variant(v), is_variant_null(v), try_cast(v AS INT) i, try_cast(v AS DOUBLE) d, try_cast(v AS BOOLEAN) b, try_cast(v AS ARRAY<INT>) a,
  try_cast(v AS MAP<STRING, STRING>) m, try_cast(v AS STRUCT<a: INT, b: VARIANT, z: INT>) s FROM documents;
SELECT variant_get(v, '$.b.c[0]', 'int') a, variant_get(v, '$["a b"]', 'string') b, variant_get(v, '$[1]') c, try_variant_get(v, '$', 'timestamp') d FROM documents;
SELECT schema_of_variant_agg(parse_json(j)) FROM VALUES ('{"a": 1}'), ('{"a": 1.5, "b": [null]}'), ('{"b": ["x"], "c": 1}'), ('{"c": "x"}'), (NULL) AS t(j);
SELECT to_json(to_variant_object(named_struct('d', DATE '2024-02-29', 't', TIMESTAMP '2024-02-29 09:30:00.5', 'n', TIMESTAMP_NTZ '2024-02-29 09:30:00', 'b', X'4142',
  'f', 1.5F, 'x', double('nan'), 'm', map('k', 100.00), 'v', parse_json('{"z": [1]}'), 's', repeat('x', 70)))) j;
SELECT schema_of_variant(CAST(array(1Y) AS VARIANT)) a, schema_of_variant(CAST(100.00 AS VARIANT)) b, CAST(CAST('2024-02-29' AS VARIANT) AS DATE) c, string(array(parse_json('"a"'), parse_json('null'))) d;
SELECT variant_get(to_variant_object(sequence(1, 300)), '$[299]', 'int') x;
SELECT * FROM variant_explode(parse_json('{"b": 1, "a": [2]}'));
SELECT parse_json('[1,');
SELECT parse_json('{"a": 1, "a": 2}');
SELECT variant_get(parse_json('"x"'), '$', 'int');
SELECT variant_get(parse_json('1'), 'a', 'int');
SELECT CAST(named_struct('a', 1) AS VARIANT);
SELECT parse_json('1') = parse_json('1');
SELECT v:['a'], v:b['c'], v:`d-e`::string, v:b.c[0] FROM (SELECT parse_json('{"a": 1, "b": {"c": [2]}, "d-e": "f"}') AS v);
