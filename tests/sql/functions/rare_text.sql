-- Copied JSON has escapes for the characters past U+FFFF; a bare string and to_json have none.
SELECT get_json_object(j, '$'), get_json_object(j, '$.a'), get_json_object(j, '$.b[*]'), get_json_object(j, '$.b[0]')
  FROM VALUES ('{"a": "é日😀", "b": ["𝄞", "x\\ud83d\\ude00"], "😀": 1}') AS t(j);
SELECT get_json_object(j, '$[*][*]'), get_json_object(j, '$[0][*]'), get_json_object(j, '$[*][0]') FROM VALUES ('[["😀", {"a": "😀"}]]') AS t(j);
SELECT json_tuple('{"a": "😀", "b": {"😀": ["😀"]}}', 'a', 'b');
SELECT from_json('{"a": "😀", "b": {"c": "😀"}}', 'a STRING, b STRING') AS s, to_json(array('😀')) AS j;
SELECT to_json(from_json('{"v": {"😀": "😀"}}', 'v VARIANT')) AS j;
-- The least numbers have so few digits that a power of ten may be among those that stand for them.
SELECT array_join(transform(sequence(1, 230), n -> string(n * 4.9E-324D)), ' ') AS doubles;
SELECT array_join(transform(sequence(1, 730), n -> string(float(n * double(1.4E-45F)))), ' ') AS floats;
