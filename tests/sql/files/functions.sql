-- JSON paths.
CREATE TEMPORARY VIEW doc AS SELECT '{"a": [{"b": [1, 2.50], "c": "x"}, {"b": [3], "c": null}], "d e": {"f": [[1, [2]], ["s"]]}, "n": null, "q": "a\\"b"}' AS j;
SELECT p, get_json_object(j, p) FROM doc, VALUES ('$'), ('$.a'), ('$.a[0].c'), ('$.a[*].c'), ('$.a[*].b'), ('$.a[*].b[*]'), ('$.a[1].b[*]'), ('$.a[5]'), ('$.n'), ('$.q'), ('$.d e.f[*][*]'), ('$[\'d e\'].f[1][*]'), ('$.a.b'), ('$.*'), ('a'), ('$.'), ('$.a[-1]'), (NULL) AS t(p);
SELECT get_json_object('[null]', '$[0]'), get_json_object('{\'a\': 1} x', '$.a'), get_json_object('{"a": 1', '$.a'), get_json_object('"s"', '$');
SELECT t.* FROM doc LATERAL VIEW json_tuple(j, 'q', 'n', 'd e', 'none') t;
SELECT json_tuple(CAST(NULL AS STRING), 'a');
SELECT json_tuple('{"a": 1}', 1);

-- from_json.
SELECT j, from_json(j, 'a INT, b ARRAY<INT>, _corrupt_record STRING') FROM VALUES ('{"a": 1, "b": [1, null]}'), ('{"a": "x", "b": [2]}'), ('{"a": 1, "b": [1, "x"]}'), ('[{"a": 1}]'), ('{"a": 1'), (''), ('null'), (NULL) AS t(j);
SELECT from_json('{"a": {"k": 1.50, "l": [1, 2]}, "b": 1e2}', 'a STRING, b STRING'), from_json('{"a": 1, "b": "x"}', 'MAP<STRING, INT>'), from_json('[{"a": 1}, {"a": "x"}]', 'ARRAY<STRUCT<a: INT>>');
SELECT from_json('{"a": "x"}', 'a INT', map('mode', 'FAILFAST'));
SELECT from_json('{"a": 1}', 'a INT', map('mode', 'DROPMALFORMED'));
SELECT from_json('1', 'INT');
SELECT from_json('{}', 'MAP<INT, INT>');

-- to_json and schema_of_json.
SELECT to_json(named_struct('n', NULL, 'a', array(1, NULL), 'm', map(1, NULL), 'b', X'010203FF', 'f', 1.1F, 'd', 1e-8BD, 'i', INTERVAL 1 DAY, 't', TIMESTAMP_NTZ'2026-01-31 10:00:00', 's', '\u0001"/é'));
SELECT to_json(named_struct('a', array(named_struct('b', 1), named_struct('b', 2)), 'e', array(), 'm', map()), map('pretty', 'true'));
SELECT to_json(map(DATE'2026-01-31', 1)), to_json(CAST(NULL AS ARRAY<INT>));
SELECT to_json(1);
SELECT schema_of_json('{"b c": [null], "a": {}}'), schema_of_json('{}'), schema_of_json('[]'), schema_of_json('[{}]'), schema_of_json('1'), schema_of_json('[1, "a"]');

-- CSV.
SELECT c, from_csv(c, 'a INT, b STRING, _corrupt_record STRING') FROM VALUES ('1,"x,y"'), ('x,y'), ('1'), ('1,2,3'), ('1,x\ny'), (''), (NULL) AS t(c);
SELECT from_csv('1;2', 'a INT, b INT', map('sep', ';')), schema_of_csv('1,2.5,2026-01-31,true,,x');
SELECT from_csv('x', 'a INT', map('mode', 'FAILFAST'));
SELECT from_csv('1', 'INT');
SELECT to_csv(named_struct('h', '#x', 'a', array(1, NULL, 2), 'm', map('k', 1), 's', named_struct('x', 'y', 'z', 2), 'b', X'01FF', 'e', '', 'n', CAST(NULL AS INT), 'l', 'x\ny'));
SELECT to_csv(1);

-- VARIANT.
SELECT to_json(from_json('{"a": {"b": [1.50, "x"]}, "n": null}', 'a VARIANT, n VARIANT, m VARIANT')), to_json(from_json('[1, {\'k\': 2}]', 'VARIANT'));
SELECT from_csv('1,1 day 2 hours', 'a INT, b INTERVAL').b::STRING AS b, to_csv(named_struct('i', make_interval(0, 1, 0, 2)));
