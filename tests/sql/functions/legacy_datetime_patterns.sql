SET spark.sql.legacy.timeParserPolicy = LEGACY;
SET TIME ZONE 'America/Los_Angeles';
SELECT p, date_format(TIMESTAMP '2024-12-29 00:05:07.012345', p) a, date_format(TIMESTAMP '2021-01-02 13:00:00.5', p) b FROM VALUES
  ('y yy yyy yyyyy'), ('YYYY YY w ww W F u'), ('M MMM MMMMM E EEEEE GGGG'), ('ddd DDDD HHH aa'), ('S SSS SSSSSS'), ('Z ZZZZZ X XXX z'), ('[yyyy] #') AS t(p);
SELECT s, p, unix_millis(try_to_timestamp(s, p)) x FROM VALUES
  ('2/9/2024', 'MM/dd/yyyy'), ('12/1/2010 8:26', 'MM/dd/yyyy HH:mm'), ('2024-02-29 09:30:00', 'yyyy-MM-dd'), ('2024-02-30', 'yyyy-MM-dd'), ('2024-13-01', 'yyyy-MM-dd'),
  ('2/9/24', 'M/d/yy'), ('2/9/99', 'M/d/yy'), ('2/9/2024', 'M/d/yy'), (' 2024- 2- 9', 'yyyy-MM-dd'), ('2024', 'yyyy-MM'), ('20240229093015123', 'yyyyMMddHHmmssSSS'), ('2024021', 'yyyyMMdd'),
  ('9 february 2024', 'd MMM yyyy'), ('9Feb2024', 'ddMMMMyyyy'), ('Thu 29 Feb 2024', 'EEE d MMM yyyy'), ('Fri 29 Feb 2024', 'EEE d MMM yyyy'),
  ('15.1', 'ss.SSS'), ('15.123456', 'ss.SSSSSS'), ('12:30 AM', 'hh:mm aa'), ('13:30', 'hh:mm'), ('24:00', 'HH:mm'), ('2024-02-29t09', "yyyy-MM-dd'T'HH"),
  ('09 +0100', 'HH Z'), ('09 +01:00', 'HH XXX'), ('09 Z', 'HH X'), ('09 GMT+1:00', 'HH z'), ('2024-07-01 PST', 'yyyy-MM-dd z'), ('2024-01-01 EDT', 'yyyy-MM-dd zzz'), ('09 UTC', 'HH Z'),
  ('2024-03-10 02:30', 'yyyy-MM-dd HH:mm'), ('2024-11-03 01:30', 'yyyy-MM-dd HH:mm'), ('2024-11-02 01:30', 'yyyy-MM-dd HH:mm') AS t(s, p);
SELECT to_date('2/9/24', 'MM/dd/yyyy'), from_unixtime(0, 'u'), unix_timestamp('1970-1-1 0:0:1.5');
SELECT to_date('x', 'yyyy');
SELECT date_format(DATE '2024-02-29', 'QQ');
