find_package(simdjson CONFIG REQUIRED)
lochan_part(base LIBRARIES simdjson::simdjson)
