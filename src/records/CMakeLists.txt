lochan_part(records USES functions storage LIBRARIES iconv z)
