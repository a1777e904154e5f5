-- One row for each pair of an order's items and payments, which is the mistake.
CREATE MATERIALIZED VIEW sales AS
SELECT order_id, order_purchase_timestamp, customer_state, product_id, price, payment_type, payment_value
FROM orders
LEFT JOIN customers USING (customer_id)
LEFT JOIN items USING (order_id)
LEFT JOIN payments USING (order_id);

CREATE MATERIALIZED VIEW monthly_revenue AS
SELECT trunc(order_purchase_timestamp, 'month') AS month, customer_state, sum(payment_value) AS revenue
FROM sales
GROUP BY ALL;
