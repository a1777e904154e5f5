find_package(simdjson CONFIG REQUIRED)
lochan_part(delta USES table LIBRARIES simdjson::simdjson z)
