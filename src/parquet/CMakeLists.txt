lochan_part(parquet USES engine storage LIBRARIES snappy zstd z)
