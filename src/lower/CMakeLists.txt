lochan_part(lower USES plan)
