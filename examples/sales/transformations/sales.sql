CREATE STREAMING TABLE bronze.orders AS
SELECT * FROM STREAM read_files(
  '${sales.orders}',
  schema => 'order_id INT, order_date DATE, customer STRING, country STRING, item STRING, qty INT, unit_price DECIMAL(10, 2)'
);

CREATE TEMPORARY VIEW countries AS
SELECT * FROM VALUES ('BR', 'Brazil'), ('DE', 'Germany'), ('IN', 'India'), ('US', 'United States') AS c(code, country_name);

CREATE MATERIALIZED VIEW silver.orders AS
SELECT o.*, country_name, qty * unit_price AS revenue
FROM (SELECT * FROM (SELECT DISTINCT * FROM bronze.orders) WHERE unit_price IS NOT NULL AND qty > 0) AS o
JOIN countries ON country = code;

CREATE MATERIALIZED VIEW gold.revenue_by_country AS
SELECT country_name, count(*) AS orders, sum(revenue) AS revenue
FROM silver.orders
GROUP BY country_name;
