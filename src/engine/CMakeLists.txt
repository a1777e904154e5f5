lochan_part(engine USES base LIBRARIES duckdb)
