lochan_part(table USES parquet plan functions LIBRARIES roaring z)
