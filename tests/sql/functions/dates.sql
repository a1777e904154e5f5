CREATE TEMPORARY VIEW days AS SELECT * FROM VALUES (DATE '2024-02-29'), (DATE '2021-01-03'), (DATE '2018-12-31'), (DATE '1969-12-31'), (DATE '0001-01-01'), (DATE '-0044-03-15'), (NULL) AS t(d);
SELECT d, year(d), quarter(d), month(d), day(d), dayofyear(d), dayofweek(d), weekday(d), weekofyear(d), dayname(d), monthname(d), extract(YEAROFWEEK FROM d), extract(DOW_ISO FROM d), unix_date(d) FROM days;
SELECT d + 1, d - 1Y, date_add(d, -366), datediff(d, '2000-01-01'), d - DATE '2000-01-01', add_months(d, -12), last_day(d), next_day(d, 'thu'), trunc(d, 'week'), trunc(d, 'QUARTER'), trunc(d, 'day') FROM days;
SELECT d + INTERVAL 1 YEAR, d - INTERVAL 2 DAYS, d + INTERVAL 1 HOUR, INTERVAL 1 MONTH + d, d + make_interval(0, 1, 0, 1), months_between(d, '2000-02-29'), months_between(d, '2000-01-15 12:00', false) FROM days;
SELECT DATE '2024-02-29' + make_interval(0, 0, 0, 0, 1);
SELECT make_date(y, m, d) FROM VALUES (2023, 2, 29) AS t(y, m, d);
SELECT make_timestamp(2024, 1, 1, 0, 0, 60.5);
SELECT timestamp_seconds(-1.5), timestamp_seconds(1e-7D), timestamp_millis(-1), unix_seconds(TIMESTAMP '1969-12-31 23:59:59.5'), unix_timestamp(TIMESTAMP '1969-12-31 23:59:59.5'), from_unixtime(-1);
SELECT from_utc_timestamp('2024-01-01', 'Mars/Olympus');
SELECT z, from_utc_timestamp('2024-07-01', z), to_utc_timestamp('1900-01-01', z), from_utc_timestamp('3000-07-01', z), from_utc_timestamp('3000-01-01', z)
  FROM VALUES ('Europe/Dublin'), ('Australia/Lord_Howe'), ('Asia/Kathmandu'), ('America/Sao_Paulo'), ('Etc/GMT+5'), ('EST'), ('IST'), ('GMT-8'), ('+5:30'), ('Z') AS t(z);
SELECT extract(SECOND FROM i), extract(MINUTE FROM i), extract(HOUR FROM i), extract(DAY FROM i), i * 1.5, i / 7, -i, abs(i), i + INTERVAL 1 DAY, i div INTERVAL 1 HOUR
  FROM VALUES (INTERVAL '-1 02:03:04.5' DAY TO SECOND), (NULL) AS t(i);
SELECT extract(YEAR FROM i), extract(MONTH FROM i), i * 0.5, i / 2D, i - INTERVAL 1 YEAR FROM VALUES (INTERVAL '-1-3' YEAR TO MONTH) AS t(i);
SELECT i + i, i - i, -i, i * 1.5, i / 4, extract(DAY FROM i), extract(HOUR FROM i), extract(MONTH FROM i) FROM (SELECT make_interval(n, 2, 0, 3, 50, 5, 6.5) i FROM VALUES (1) AS t(n));
SELECT extract(DAY FROM INTERVAL 1 HOUR);

-- Clocks in Los Angeles skip 02:00 to 03:00 on 10 March 2024, and repeat 01:00 to 02:00 on 3 November.
SET TIME ZONE 'America/Los_Angeles';
CREATE TEMPORARY VIEW moments AS SELECT * FROM VALUES (TIMESTAMP '2024-03-09 02:30:00'), (TIMESTAMP '2024-03-10 02:30:00'), (TIMESTAMP '2024-11-02 01:30:00'),
  (TIMESTAMP '2024-11-03 01:30:00'), (TIMESTAMP '2024-11-03 01:30:00-08:00'), (TIMESTAMP '1850-01-01 00:00:30.5') AS v(t);
SELECT t, unix_micros(t), hour(t), date(t), CAST(t AS TIMESTAMP_NTZ) n, unix_micros(t + INTERVAL 1 DAY) a, unix_micros(t + INTERVAL 24 HOURS) b, unix_micros(t + INTERVAL 23 HOURS) c,
  unix_micros(t - INTERVAL 8 MONTHS) d, unix_micros(t + make_interval(0, 0, 0, 0, 24)) e, t - TIMESTAMP '2024-03-01 00:00:00' f FROM moments;
SELECT unix_micros(date_trunc('minute', t)) a, unix_micros(date_trunc('hour', t)) b, unix_micros(date_trunc('day', t)) c, date_trunc('week', t), date_trunc('year', t), date_trunc('x', t),
  timestampadd(HOUR, 24, t), timestampadd(MONTH, 1, t), timestampdiff(HOUR, DATE '2024-03-01', t), timestampdiff(MONTH, t, TIMESTAMP '2024-12-03 01:00:00'),
  months_between(t, '2024-01-01'), date_format(t, 'VV XXX O Z xxxxx') FROM moments;
SELECT time_bucket(INTERVAL 1 DAY, t) a, time_bucket(INTERVAL 6 HOURS, t) b, time_bucket(INTERVAL 36 HOURS, t) c, time_bucket(INTERVAL 3 MONTHS, t) d FROM moments;
SELECT date_format(t, 'z zzzz') FROM moments WHERE year(t) > 2000;
SELECT unix_timestamp(DATE '2024-07-01'), unix_timestamp(TIMESTAMP_NTZ '2024-07-01 00:00:00'), from_unixtime(0), to_timestamp('2024-03-10 02:30', 'yyyy-MM-dd HH:mm'),
  convert_timezone('UTC', TIMESTAMP_NTZ '2024-11-03 01:30:00'), current_timezone(), date_format(TIMESTAMP_NTZ '2024-03-10 02:30:00', 'HH:mm'), hour(TIMESTAMP_NTZ '2024-03-10 02:30:00'),
  TIMESTAMP '2024-07-01 00:00:00' - TIMESTAMP_NTZ '2024-01-01 00:00:00';
SET TIME ZONE 'UTC';
SET spark.sql.ansi.enabled = false;
SELECT make_date(2023, 2, 29), to_date('x'), to_timestamp('x', 'yyyy'), next_day('2024-01-01', 'x'), year('x'), date_add('2024-01-01', '1'), DATE '2024-02-29' + make_interval(0, 0, 0, 0, 25), make_timestamp(2024, 1, 1, 24, 0, 0);
