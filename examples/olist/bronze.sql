-- The four files as they come. Each pipeline keeps its tables in a schema of its own.

CREATE STREAMING TABLE orders AS SELECT * FROM STREAM read_files('${olist.files}/olist_orders_dataset.csv');

CREATE STREAMING TABLE customers AS SELECT * FROM STREAM read_files('${olist.files}/olist_customers_dataset.csv');

CREATE STREAMING TABLE items AS SELECT * FROM STREAM read_files('${olist.files}/olist_order_items_dataset.csv');

CREATE STREAMING TABLE payments AS
SELECT order_id, payment_sequential, payment_type, CAST(payment_value AS DECIMAL(12, 2)) AS payment_value
FROM STREAM read_files('${olist.files}/olist_order_payments_dataset.csv');
