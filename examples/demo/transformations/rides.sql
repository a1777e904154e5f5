-- Each file is taken once. A record that does not fit the schema goes to bronze.rides_quarantine.
CREATE STREAMING TABLE bronze.rides AS
SELECT * FROM STREAM read_files('landing', schema => 'ride_id INT, day DATE, station STRING, minutes INT, fare STRING');

CREATE MATERIALIZED VIEW silver.rides (
  CONSTRAINT has_fare EXPECT (fare IS NOT NULL) ON VIOLATION QUARANTINE,
  CONSTRAINT one_row_per_ride UNIQUE (ride_id) ON VIOLATION DROP ROW
) AS
SELECT ride_id, day, initcap(trim(station)) AS station, minutes, try_cast(ltrim('$', fare) AS DECIMAL(6, 2)) AS fare
FROM bronze.rides
WHERE minutes > 0;

CREATE MATERIALIZED VIEW gold.stations AS
SELECT station, count(*) AS rides, round(avg(minutes), 1) AS mean_minutes, sum(fare) AS takings
FROM silver.rides
GROUP BY station;

CREATE CHECK takings_agree AS
SELECT * FROM (SELECT sum(fare) AS fares FROM silver.rides), (SELECT sum(takings) AS takings FROM gold.stations)
WHERE fares <> takings;
