lochan_part(iceberg USES table LIBRARIES snappy zstd z dl)
target_compile_definitions(lochan_iceberg PRIVATE LOCHAN_VERSION="${PROJECT_VERSION}")
