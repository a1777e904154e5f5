lochan_part(sql USES functions)
