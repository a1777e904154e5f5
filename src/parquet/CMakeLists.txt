lochan_part(parquet USES engine storage LIBRARIES snappy zstd z)
target_compile_definitions(lochan_parquet PRIVATE LOCHAN_VERSION="${PROJECT_VERSION}")
