-- One row for each order: its items and its payments are added up before they meet.
CREATE MATERIALIZED VIEW sales AS
WITH baskets AS (SELECT order_id, count(*) AS item_count, sum(price) AS price FROM items GROUP BY order_id),
     paid AS (SELECT order_id, sum(payment_value) AS payment_value FROM payments GROUP BY order_id)
SELECT order_id, order_purchase_timestamp, customer_state, item_count, price, payment_value
FROM orders
LEFT JOIN customers USING (customer_id)
LEFT JOIN baskets USING (order_id)
LEFT JOIN paid USING (order_id);

CREATE MATERIALIZED VIEW monthly_revenue AS
SELECT trunc(order_purchase_timestamp, 'month') AS month, customer_state, sum(payment_value) AS revenue
FROM sales
GROUP BY ALL;
