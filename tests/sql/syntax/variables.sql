SET col = n;
SET my.expression = ${col} + 1;
SELECT ${col}, ${my.expression}, '${hivevar:col}', '${unset}', '${other:col}', '${ col}', '$col' FROM VALUES (1) AS t(n);
CREATE VIEW fixed AS SELECT '${col}' AS name;
SET col = m;
SELECT name, '${col}' FROM fixed;
SET spark.sql.variable.substitute = false;
SELECT '${col}';
