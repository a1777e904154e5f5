lochan_part(analyzer USES functions)
