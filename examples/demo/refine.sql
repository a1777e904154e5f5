CREATE SCHEMA silver;
CREATE SCHEMA gold;

-- One row for each ride that has a fare and a possible length.
CREATE TABLE silver.rides AS
SELECT ride_id, day, initcap(trim(station)) AS station, minutes, fare
FROM bronze.rides
WHERE fare IS NOT NULL AND minutes > 0
QUALIFY row_number() OVER (PARTITION BY ride_id ORDER BY day DESC) = 1;

CREATE TABLE gold.stations AS
SELECT station, count(*) AS rides, round(avg(minutes), 1) AS mean_minutes, sum(fare) AS takings
FROM silver.rides
GROUP BY ALL;
