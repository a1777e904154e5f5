SET spark.sql.timeType.enabled = true;
SELECT CAST('9:30' AS TIME), CAST('09:30:15.987654' AS TIME(2)), try_cast('25:00' AS TIME), CAST('1:05:00 PM' AS TIME), CAST(TIME '00:01:01.5' AS DECIMAL(5,1)), CAST(TIME '00:01:01.5' AS INT);
SELECT make_timestamp(DATE '2024-02-29', TIME '09:30:00', 'Asia/Kolkata'), make_timestamp_ntz(DATE '2024-02-29', TIME '09:30:00');
SELECT hour(t), minute(t), second(t), extract(SECOND FROM t), t + INTERVAL 90 MINUTES, t - TIME '01:00:00', time_trunc('minute', t), time_diff('hour', t, TIME '23:00:00'),
  time_to_seconds(t), time_to_millis(t) FROM VALUES (TIME '09:30:15.25') AS v(t);
SELECT make_time(9, 30, 15.5), to_time('09.30', 'HH.mm'), try_to_time('25:00'), time_from_seconds(3600.5), time_from_millis(1500), time_from_micros(1);
SELECT TIME '23:00:00' + INTERVAL 2 HOURS;
SELECT time_from_seconds(86400);
SELECT time_trunc('day', TIME '09:00:00');
SELECT TIME '09:00:00' < '10:00', time('9:30');
SELECT make_time(24, 0, 0);
SELECT to_time('x');
