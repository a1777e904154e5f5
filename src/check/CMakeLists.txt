lochan_part(check USES session)
