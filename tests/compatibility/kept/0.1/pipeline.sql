CREATE STREAMING TABLE events AS
SELECT * FROM STREAM read_files('landing', schema => 'id INT, step INT, amount INT');

CREATE MATERIALIZED VIEW totals (CONSTRAINT positive EXPECT (amount > 0) ON VIOLATION QUARANTINE) USING iceberg AS
SELECT id, sum(amount) AS amount FROM events GROUP BY id;

CREATE STREAMING TABLE latest;
CREATE FLOW changes AS AUTO CDC INTO latest FROM STREAM(events) KEYS (id) SEQUENCE BY step;
