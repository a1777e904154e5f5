lochan_part(table USES parquet plan functions)
