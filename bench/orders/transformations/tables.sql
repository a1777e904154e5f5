CREATE STREAMING TABLE bronze AS
SELECT * FROM STREAM read_files('landing', format => 'csv',
  schema => 'id BIGINT, day DATE, customer BIGINT, quantity INT, price DECIMAL(12,2), status STRING, note STRING');

-- One customer in a hundred is missing.
CREATE MATERIALIZED VIEW customers AS
SELECT id AS customer, concat('region ', id % 20) AS region FROM range(200000) WHERE id % 100 <> 0;

CREATE MATERIALIZED VIEW silver (
  CONSTRAINT has_price EXPECT (price > 0) ON VIOLATION QUARANTINE
) AS
SELECT id, day, region, status, quantity, price, quantity * price AS amount
FROM bronze JOIN customers USING (customer)
WHERE status <> 'returned' AND quantity < 50;

CREATE MATERIALIZED VIEW gold AS
SELECT day, region, count(*) AS orders, sum(amount) AS revenue, max(price) AS top_price
FROM silver
GROUP BY day, region;
