SELECT p, date_format(TIMESTAMP '2024-02-09 00:05:07.012345', p) a, date_format(TIMESTAMP '-0044-11-15 13:00:00', p) b, date_format(TIMESTAMP '+12345-12-31 12:00:00', p) c FROM VALUES
  ('y yy yyy yyyy yyyyy'), ('G y GGGG'), ('M MM MMM MMMM L LLL'), ('d dd D DD DDD F'), ('E EEEE'), ('Q QQ QQQ QQQQ q'), ('H k K h a HH kk'), ('m mm s ss S SSS SSSSSSSSS'),
  ("'at' h 'o''clock' ''"), ('yyyy[-MM[-dd]]'), ('X XXX x xxx Z ZZZZ O VV z'), ('yyyy年M月d日'), ('') AS t(p);
SELECT s, p, try_to_timestamp(s, p) x FROM VALUES
  ('20240229', 'yyyyMMdd'), ('2024229', 'yyyyMMdd'), ('20240229093015', 'yyyyMMddHHmmss'), ('20240229093015123', 'yyyyMMddHHmmssSSS'), ('240229', 'yyMMdd'), ('2292024', 'Mddyyyy'),
  ('2/9/2024', 'M/d/yyyy'), ('2/9/2024', 'MM/dd/yyyy'), ('02/09/24', 'M/d/yyyy'), ('02/09/24', 'M/d/y'), ('02/30/2024', 'M/d/y'), ('99', 'yy'), ('12345', 'yyyy'), ('+12345', 'yyyy'), ('-0044', 'yyyy'),
  ('29 feb 2024', 'd MMM yyyy'), ('29 February 2024', 'd MMM yyyy'), ('29 FEBRUARY 2024', 'd MMMM yyyy'), ('29 Feb 2024', 'd MMMM yyyy'), ('02-29', 'MM-dd'),
  ('2024-366', 'yyyy-DDD'), ('2023-366', 'yyyy-DDD'), ('2024-60 03', 'yyyy-D MM'), ('44 BC', 'y G'), ('2024 2023', 'yyyy yyyy'),
  ('12:30 AM', 'hh:mm a'), ('12:30 pm', 'hh:mm a'), ('12:30', 'hh:mm'), ('13:30', 'hh:mm'), ('13:30 AM', 'HH:mm a'), ('24:00', 'HH:mm'), ('24:00', 'kk:mm'), ('PM', 'a'), ('30', 'mm'), ('10 59', 'HH ss'),
  ('15.1', 'ss.SSS'), ('15.1234', 'ss.SSS'), ('15.123456789', 'ss.SSSSSSSSS'), ('15.', 'ss.S'), (' 2024', 'yyyy'), ('2024 ', 'yyyy'), ('', ''),
  ('2024-02-29t09', "yyyy-MM-dd'T'HH"), ('2024-02', 'yyyy[-MM[-dd]]'), ('2024-02-', 'yyyy[-MM[-dd]]'), ('2024-13', 'yyyy[-MM][-dd]'),
  ('09 Z', 'HH X'), ('09 +01', 'HH X'), ('09 +0130', 'HH X'), ('09 +01:30', 'HH X'), ('09 +01:30', 'HH XXX'), ('09 +01', 'HH XXX'), ('09 -0800', 'HH Z'), ('09 Z', 'HH Z'), ('09 +00', 'HH x'),
  ('09 GMT+8', 'HH O'), ('09 GMT+08:00', 'HH OOOO'), ('09 Asia/Tokyo', 'HH VV'), ('09 UTC', 'HH VV'), ('09 +01:00', 'HH VV'), ('09 UTC', 'HH z'), ('09 GMT+01:00', 'HH z'),
  ('2024-07-01 PST', 'yyyy-MM-dd z'), ('2024-07-01 EDT', 'yyyy-MM-dd z'), ('2024-07-01 EST', 'yyyy-MM-dd z'), ('2024-01-01 CST', 'yyyy-MM-dd z'), ('2024-07-01 MST', 'yyyy-MM-dd z'),
  ('2024-07-01 CET', 'yyyy-MM-dd z'), ('2024-07-01 CEST', 'yyyy-MM-dd z'), ('2024-07-01 JST', 'yyyy-MM-dd z'), ('2024-07-01 Pacific Standard Time', 'yyyy-MM-dd zzzz') AS t(s, p);
SELECT to_date(20240229, 'yyyyMMdd'), to_date('2024-02-29 23:00 -05', 'yyyy-MM-dd HH:mm X'), to_timestamp_ntz('2024-02-29 23:00 -05', 'yyyy-MM-dd HH:mm X'), to_timestamp(1.5), to_date(NULL, 'y'), to_date('2024', NULL);
SELECT to_date('2024-02-30', 'yyyy-MM-dd');
SELECT to_date('Mon', 'EEE');
SELECT date_format(DATE '2024-02-29', 'YYYY');
SELECT date_format(DATE '2024-02-29', 'yyyy-MM-ddTHH');
SELECT date_format(DATE '2024-02-29', 'ddd');
SELECT date_format(DATE '2024-02-29', "'open");
