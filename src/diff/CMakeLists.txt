lochan_part(diff USES session)
