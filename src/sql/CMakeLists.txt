lochan_part(sql USES plan)
