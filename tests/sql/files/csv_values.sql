-- Inference.
INSERT OVERWRITE DIRECTORY '${scratch}/f1' USING text SELECT 'i,l,d,f,day,ts,mixed,b,s,n,padded,money,e\n1,1,1,1,2026-01-31,2026-01-31 10:00:00,2026-01-31,true,x,, 1,"1,000",1e3\n-2,3000000000,12345678901234567890,2.5,2026-02-01,2026-01-31T10:00:00.5+02:00,2026-01-31 01:02:03,FALSE,1,,2 ,2,1E-2\n+3,007,3,NaN,,2026-1-1,,,,,3,3,Inf';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f1', header true, inferSchema true);
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f1', header true, inferSchema true, preferDate false);
SELECT day, mixed FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f1', inferSchema true);
SELECT _c0, _c12 FROM v;

-- Names that are missing or repeat.
INSERT OVERWRITE DIRECTORY '${scratch}/f2' USING text SELECT 'a,,A,b, c\n1,2,3,4,5';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f2', header true);
SELECT * FROM v;

-- What each type reads.
INSERT OVERWRITE DIRECTORY '${scratch}/f3' USING text SELECT '1\n 1\n1.0\n1.005\n1e2\n"1,000"\n300\n-0\n+5\n.5\n5.\n1d\nnan\nNaN\n-Inf\nInfinity\ntrue\nyes\n2026-01-31\n2026-1-2 3:4:5\n2026-02-30\n31/01/2026\n""\nNA';
CREATE OR REPLACE TEMPORARY VIEW v (x TINYINT, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x BIGINT, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x DECIMAL(5,2), _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x DECIMAL(30,10), _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x DOUBLE, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x FLOAT, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x BOOLEAN, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x DATE, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x TIMESTAMP, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x TIMESTAMP_NTZ, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f3');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (x DATE) USING csv OPTIONS (path '${scratch}/f3', dateFormat 'dd/MM/yyyy');
SELECT * FROM v WHERE x IS NOT NULL;
CREATE OR REPLACE TEMPORARY VIEW v (x TIMESTAMP) USING csv OPTIONS (path '${scratch}/f3', timeZone 'Asia/Tokyo');
SELECT * FROM v WHERE x IS NOT NULL;

-- NULL and empty.
INSERT OVERWRITE DIRECTORY '${scratch}/f4' USING text SELECT '1,,"",NA,"NA"';
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f4');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f4', nullValue 'NA');
SELECT * FROM v;
CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '${scratch}/f4', emptyValue 'E');
SELECT * FROM v;

-- The three modes. Only the columns that a query uses can make a record bad.
INSERT OVERWRITE DIRECTORY '${scratch}/f5' USING text SELECT 'id,qty,item\n1,2,pen\n2,many,ink\n3,4\n4,5,cup,extra';
CREATE OR REPLACE TEMPORARY VIEW v (id INT, qty INT, item STRING, _corrupt_record STRING) USING csv OPTIONS (path '${scratch}/f5', header true);
SELECT * FROM v;
SELECT id, _corrupt_record FROM v;
SELECT qty, _corrupt_record FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (id INT, qty INT, item STRING) USING csv OPTIONS (path '${scratch}/f5', header true, mode 'DROPMALFORMED');
SELECT * FROM v;
SELECT id FROM v;
SELECT qty FROM v;
SELECT count(*) FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (id INT, qty INT, item STRING) USING csv OPTIONS (path '${scratch}/f5', header true, mode 'DROPMALFORMED', multiLine true);
SELECT id FROM v;
SELECT count(*) FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (id INT, qty INT, item STRING) USING csv OPTIONS (path '${scratch}/f5', header true, mode 'FAILFAST');
SELECT * FROM v;
SELECT id FROM v;
CREATE OR REPLACE TEMPORARY VIEW v (qty INT, id INT, item STRING) USING csv OPTIONS (path '${scratch}/f5', header true, enforceSchema false);
SELECT * FROM v;
