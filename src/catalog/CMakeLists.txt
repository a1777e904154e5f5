lochan_part(catalog USES table iceberg)
