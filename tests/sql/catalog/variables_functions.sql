DECLARE n INT DEFAULT 1;
DECLARE n INT;
DECLARE VARIABLE label = 'x';
SET VAR n = n + 1;
SELECT n, session.label, system.session.n;
SET VAR (n, label) = (SELECT 7, 'y');
SELECT n, label FROM VALUES ('column') AS v(label);
SET VAR n = DEFAULT;
SET VAR (label) = (SELECT 'a' UNION ALL SELECT 'b');
SET VAR missing = 1;
EXECUTE IMMEDIATE 'SELECT n + ' || '40' INTO n;
-- columns: total
EXECUTE IMMEDIATE 'SELECT n * 2 AS total';
CREATE VIEW lasting AS SELECT n AS m;
SET VAR label = 'named';
CREATE TABLE IDENTIFIER(label) AS SELECT n AS m;
SELECT * FROM named;
DROP TEMPORARY VARIABLE n;
SELECT n;
CREATE TEMPORARY FUNCTION twice(x INT) RETURNS INT RETURN x * 2;
CREATE TEMPORARY FUNCTION twice(x INT) RETURNS INT RETURN x;
SELECT twice(m) AS r FROM named;
CREATE FUNCTION area(w DOUBLE, h DOUBLE DEFAULT 1) RETURN w * h;
CREATE FUNCTION above(floor INT) RETURNS TABLE (m INT) RETURN SELECT m FROM named WHERE m > floor;
SELECT area(2, 3) AS a, area(4) AS b;
SELECT * FROM above(0);
CREATE FUNCTION broken(x INT) RETURN y;
DROP FUNCTION area;
SELECT area(1);
DROP FUNCTION IF EXISTS area;
DROP TEMPORARY FUNCTION twice;
-- columns: key, value
SET my.key = some value;
-- columns: key, value
SET my.key;
RESET my.key;
-- columns: key, value
SET my.key;
SET spark.sql.ansi.enabled = maybe;
SET TIME ZONE 'Nowhere/Land';
