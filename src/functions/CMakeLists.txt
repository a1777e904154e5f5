find_package(simdjson CONFIG REQUIRED)
lochan_part(functions USES plan LIBRARIES simdjson::simdjson pcre2-8 utf8proc iconv crypto z)
